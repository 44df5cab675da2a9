// Draws a report's plots with the dashboard's own code. With no server, nothing is ever stale or clickable.

const all = (selector) => [...document.querySelectorAll(selector)]
const dimmer = {watch() {}}

// Plots are not laid out again for paper, so copies of them are printed, scaled to fit.
addEventListener("beforeprint", () => {
  all("details").forEach((fold) => (fold.open = true))
  all(".printed").forEach((copy) => copy.remove())
  for (const {host, view} of charts.values()) {
    const {canvas} = view.export("png")
    const copy = Object.assign(document.createElement("canvas"), {className: "printed", width: canvas.width, height: canvas.height})
    copy.getContext("2d").drawImage(canvas, 0, 0)
    host.parentNode.after(copy)
  }
})
window.irtExplorer = {charts}
updateCharts(JSON.parse(document.getElementById("charts").textContent), true)
  .then(() => requestAnimationFrame(() => (document.body.dataset.state = "current")))
