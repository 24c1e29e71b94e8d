"""The events, their totals and trend, and the experiments that count them."""
