// Builds a report's plots, saves them as images, and prepares them for paper.

const all = (selector) => [...document.querySelectorAll(selector)]
const views = new Map()

async function draw(item) {
  const {roots} = await Bokeh.embed.embed_item(item)
  views.set(document.getElementById(item.target_id).parentNode, roots[0])
}

async function save(figure, format) {
  const blob = await views.get(figure).export(format).to_blob()
  const link = Object.assign(document.createElement("a"), {download: `${figure.dataset.name}.${format}`})
  link.href = URL.createObjectURL(blob)
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}

for (const button of all("[data-save]")) {
  button.addEventListener("click", () => save(button.closest("figure"), button.dataset.save))
}

// Plots are not laid out again for paper, so copies of them are printed, scaled to fit.
addEventListener("beforeprint", () => {
  all("details").forEach((fold) => (fold.open = true))
  all(".printed").forEach((copy) => copy.remove())
  for (const [figure, view] of views) {
    const {canvas} = view.export("png")
    const copy = Object.assign(document.createElement("canvas"), {className: "printed", width: canvas.width, height: canvas.height})
    copy.getContext("2d").drawImage(canvas, 0, 0)
    figure.append(copy)
  }
})

Promise.all(JSON.parse(document.getElementById("charts").textContent).map(draw))
  .then(() => requestAnimationFrame(() => (document.body.dataset.state = "current")))
