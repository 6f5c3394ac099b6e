"""The bash drop-in: two libraries that stand in for the original's, and the Python behind them."""
