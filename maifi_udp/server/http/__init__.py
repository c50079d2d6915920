"""HTTP in the same process as UDP: the bridge, MinesweeperAPI, metrics and the web page."""
