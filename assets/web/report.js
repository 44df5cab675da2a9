// Draws a report's plots with the dashboard's own code. With no server, nothing is ever stale or clickable.

const all = (selector) => [...document.querySelectorAll(selector)]
const dimmer = {watch() {}}

addEventListener("beforeprint", () => all("details").forEach((fold) => (fold.open = true)))
window.irtExplorer = {charts}
updateCharts(JSON.parse(document.getElementById("charts").textContent), true)
  .then(() => requestAnimationFrame(() => (document.body.dataset.state = "current")))
