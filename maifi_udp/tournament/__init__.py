"""Tournaments: any bots, the same boards, and a verdict with its error bar.

runner -> launcher (local or Dask) -> shard process -> seat <- bot process
   ^                                       |
   +------------- records -----------------+
"""
