"""How a release's remaining work goes down."""
