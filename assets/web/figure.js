const REACH = {mouse: 12, pen: 16, touch: 24} // How far a press may miss a line or point, in pixels.
const PNG_SCALE = 3
const made = (type, properties) => Object.assign(document.createElement(type), properties)

const plotIn = (view) => (view.frame ? view : view.children_views().map(plotIn).find(Boolean))

function readable(value, percent) {
  if (typeof value !== "number") return value
  if (percent) return `${(100 * value).toFixed(1)}%`
  return (Number.isInteger(value) ? String(value) : value.toFixed(Math.abs(value) < 0.1 ? 3 : 2)).replace("-", "−")
}

function tooltip(plot, source, {index}) {
  const [{label, told}] = plot.renderers.find((one) => one.data_source === source).tags
  const tip = made("div", {style: "font: 0.85rem/1.4 Inter, system-ui, sans-serif; color: #1d2733"})
  const rows = told.map(([heading, column, percent]) => `${heading}: ${readable(source.data[column][index], percent)}`)
  tip.append(made("strong", {textContent: label}), ...rows.map((textContent) => made("div", {textContent})))
  return tip
}

// The tools cost as much to build as several series, so a plot gets them when it is first pointed at.
function addTools(plot) {
  const {BoxZoomTool, HoverTool} = Bokeh.Models
  const told = () => plot.renderers.filter((one) => one.tags[0].told.length)
  const hover = new HoverTool({renderers: told(), tooltips: (source, at) => tooltip(plot, source, at), limit: 1, syncable: false})
  plot.properties.renderers.change.connect(() => (hover.renderers = told()))
  return (plot.toolbar.tools = [new BoxZoomTool({syncable: false}), hover])
}

// Bokeh fades only the fill of a muted series.
function fade(view) {
  const glyph = view.model.muted ? view.muted_glyph.model : {}
  for (const alpha of ["line_alpha", "text_alpha"]) if (alpha in glyph) glyph[alpha] = {value: 0.25}
  return view
}

function save(name, blob) {
  const anchor = made("a", {download: name, href: URL.createObjectURL(blob)})
  anchor.click()
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000)
}

async function asSvg(plotView, title, key) {
  const size = parseFloat(getComputedStyle(document.documentElement).fontSize)
  const ruler = Object.assign(made("canvas").getContext("2d"), {font: `600 ${size}px sans-serif`})
  const words = (text, x, y, look) => `<text x="${x}" y="${y}" ${look}>${made("p", {textContent: text}).innerHTML}</text>`
  const drawing = (await (await plotView.export("svg").to_blob()).text()).replace(/^<\?xml.*?>/, "")
  const lengths = key.map((entry) => 0.85 * ruler.measureText(entry.textContent).width + 44)
  const width = Math.ceil(Math.max(plotView.bbox.width, ruler.measureText(title).width + 16, ...lengths))
  let [x, y] = [width, 1.8 * size + plotView.bbox.height]
  const entries = key.map((entry, at) => {
    if (x + lengths[at] > width) [x, y] = [8, y + 1.4 * size]
    const placed = `<g transform="translate(${x} ${y - 10})">${entry.firstChild.outerHTML}</g>`
    x += lengths[at]
    return placed + words(entry.textContent, x - lengths[at] + 30, y, `font-size="${0.85 * size}"`)
  })
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${Math.ceil(y + size)}" font-family="sans-serif">
    <rect width="100%" height="100%" fill="white"/>${words(title, 8, 1.3 * size, `font-size="${size}" font-weight="600"`)}
    <g transform="translate(0 ${1.8 * size})">${drawing}</g>${entries.join("")}</svg>`
  return new Blob([svg.replaceAll("&nbsp;", "&#160;")], {type: "image/svg+xml"})
}

async function asPng(svg) {
  const image = made("img", {src: URL.createObjectURL(svg)})
  await image.decode()
  const canvas = made("canvas", {width: PNG_SCALE * image.width, height: PNG_SCALE * image.height})
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height)
  URL.revokeObjectURL(image.src)
  return new Promise((resolve) => canvas.toBlob(resolve))
}

export function render({model, el, view}) {
  el.innerHTML = `<figure><figcaption><span class="title"></span><span class="tools"><button>PNG</button><button>SVG</button>
    <button>CSV</button></span></figcaption><div class="canvas" role="img"></div><div class="key"></div>
    <button class="unzoom" hidden>Reset zoom</button><p class="overlay" role="status"></p></figure>`
  const [title, canvas, key, unzoom, overlay] = [".title", ".canvas", ".key", ".unzoom", ".overlay"].map((one) => el.querySelector(one))
  const plotView = () => plotIn(view)
  const act = (message) => el.dispatchEvent(new CustomEvent("act", {bubbles: true, composed: true, detail: {key: el, send: () => model.send_msg(message)}}))
  let [held, start, pointedAt] = [null, null, null]
  canvas.append(model.get_child("plot") ?? "")
  title.after(...model.get_child("objects"))
  // Bokeh restyles an empty element for each series and axis as it paints them, so the browser would work out the
  // page's styles again for each. A live plot draws nothing in them, and they cost nothing outside the page.
  const first = plotView()
  if (first && !first.model.syncable) first.repainted.connect(() => first.computed_renderer_views.forEach((one) => fade(one).el.remove()))

  const shows = {
    heading: () => (title.innerHTML = model.heading),
    key: () => (key.innerHTML = model.key),
    keyed: () => (key.hidden = !model.keyed),
    message: () => (overlay.textContent = model.message),
    size: () => canvas.style.setProperty("--height", `${model.size}vh`),
    pinned: () => canvas.classList.toggle("pinned", model.pinned),
    filename: () => (canvas.dataset.chart = model.filename),
    label() {
      canvas.ariaLabel = model.label
      el.querySelectorAll(".tools button").forEach((one) => (one.ariaLabel = `Save ${model.label} as ${one.textContent}`))
    },
  }
  for (const [name, show] of Object.entries(shows)) {
    model.on(name, show)
    show()
  }

  // Return the nearest line that can be dragged, or point that can be clicked, within reach of the pointer.
  function nearest({clientX, clientY, pointerType}) {
    if (!plotView()) return null
    const [{left, top}, {x_scale, y_scale}] = [canvas.getBoundingClientRect(), plotView().frame]
    let best = null
    for (const {name, tags: [about], data_source: {data}} of plotView().model.renderers) {
      if (!about?.click && !about?.drag) continue
      data.x.forEach((x, at) => {
        const up = about.drag ? 0 : top + y_scale.compute((data.y ?? data.top)[at]) - clientY
        const distance = Math.hypot(left + x_scale.compute(x) - clientX, up)
        if (distance < (best?.distance ?? REACH[pointerType] ?? REACH.mouse)) best = {distance, at, series: name, drag: about.drag, pointed: about.pointed}
      })
    }
    return best
  }
  function reset() {
    if (!unzoom.hidden) plotView().reset()
    unzoom.hidden = true
  }
  // Only a mouse zooms, so that a swipe scrolls.
  canvas.onpointerenter = ({pointerType}) => {
    const plot = plotView()?.model
    if (!plot || plot.syncable) return
    const [zoom] = plot.toolbar.tools.length ? plot.toolbar.tools : addTools(plot)
    zoom.active = pointerType === "mouse"
    canvas.onpointerleave = () => (zoom.active = false)
  }
  canvas.addEventListener("pointerdown", (event) => {
    ;[held, start] = [nearest(event), event]
    if (!held?.drag) return
    event.stopPropagation()
    event.preventDefault()
    canvas.setPointerCapture(event.pointerId)
  }, true)
  canvas.onpointermove = (event) => {
    const near = held ?? nearest(event)
    canvas.style.setProperty("--pointer", near ? (near.drag ? "ew-resize" : "pointer") : "default")
    if (near?.pointed && near.at !== pointedAt) act({kind: "click", ...near})
    pointedAt = near?.at
    if (!held?.drag) return
    const at = plotView().frame.x_scale.invert(event.clientX - canvas.getBoundingClientRect().left)
    act({kind: "drag", series: held.series, index: held.at, at})
  }
  canvas.addEventListener("pointerup", ({clientX, clientY}) => {
    if (held && !held.drag && Math.hypot(clientX - start.clientX, clientY - start.clientY) < 5) act({kind: "click", ...held})
    held = null
    setTimeout(() => (unzoom.hidden = !plotView()?.state.can_undo))
  }, true)
  canvas.onpointercancel = () => (held = null)
  canvas.ondblclick = unzoom.onclick = reset
  model.on("resets", reset)
  model.on("table", () => save(`${model.filename}.csv`, new Blob([model.table[1]], {type: "text/csv"})))
  el.querySelector(".tools").onclick = async ({target}) => {
    const kind = target.textContent.toLowerCase()
    if (kind === "csv") model.send_msg({kind: "table"})
    if (kind !== "png" && kind !== "svg") return
    const svg = await asSvg(plotView(), model.label, [...key.querySelectorAll(".keyed")])
    save(`${model.filename}.${kind}`, kind === "png" ? await asPng(svg) : svg)
  }
}
