"""These rules follow how a release's remaining work goes down."""
