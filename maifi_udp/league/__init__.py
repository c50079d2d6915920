"""A standing league: teams upload versions of their bots, and follow a public table.

    routes --> registry <-- scheduler --> a job's process --> the tournament's api
       `-----> views <-------'

It has no runner, score or sandbox of its own. Each version is a small contest in a folder of its
own, on boards that no other version meets, and the registry keeps only its outcome. Whatever can be
slow or large happens in a job's process, so the server stays quick and small.

Every promise to a team is in the registry before it is made, and a job can be run again from its
start. So the server may be killed at any moment.
"""
