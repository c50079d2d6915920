"""Tournaments: any bots, the same boards, and a verdict with its error bar.

runner -> workers (local or Dask) -> shard process -> seat <- bot process
   ^                                       |
   +------------- records -----------------+
"""
