"""This package builds the figures that Plotly draws."""
