"""The one way in for what a team hands in: unpack, find the root, describe, build and try.

Each step gives its result, or a cause that the team can act on. Everything in a hand-in is a
stranger's text, and nothing in it may stop the others or reach outside its folder.
"""
