"""Speed and memory targets, each a ratio to a baseline in the same run where one exists.

The method is in docs/topics/performance.md. They need Linux, two cores and a C compiler.
"""
