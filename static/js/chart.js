// Draws each figure that the server put in the page. A point's `customdata` is where it leads.
"use strict";

function draw(element) {
  const theme = getComputedStyle(element);
  const { data, layout } = JSON.parse(document.getElementById(element.dataset.chart).textContent, (_, value) => {
    const variable = typeof value === "string" && value.match(/^var\((--[\w-]+)\)$/);
    return variable ? theme.getPropertyValue(variable[1]) : value;
  });
  layout.font.family = theme.fontFamily;
  if (element.clientWidth < 600 && layout.meta?.narrow_ticks) {
    layout.yaxis.ticktext = layout.meta.narrow_ticks;
    layout.font.size = 11;
    Object.assign(layout.legend, { entrywidthmode: "fraction", entrywidth: 0.5 });
  }
  return Plotly.react(element, data, layout, { displayModeBar: false, responsive: true, showSendToCloud: false });
}

for (const element of document.querySelectorAll("[data-chart]")) {
  draw(element).then(() =>
    element.on("plotly_click", ({ points, event }) => {
      // A day has a point on each line and bar. The one nearest to the pointer is meant.
      const y = event.clientY - element.getBoundingClientRect().top;
      const distance = ({ yaxis, y: value, data }) =>
        data.type === "bar" && !value ? Infinity : Math.abs(yaxis._offset + yaxis.d2p(value) - y);
      const link = points
        .filter((point) => point.customdata)
        .reverse()
        .sort((a, b) => distance(a) - distance(b))[0]?.customdata;
      if (link) location.assign(link);
    }),
  );
  // One that was drawn while folded away did not know its width.
  element.closest("details")?.addEventListener("toggle", () => Plotly.Plots.resize(element));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(element));
}
