// Persistent Bokeh figures. The server describes each series; here it becomes a glyph and a data source.

const USUAL_TYPE = 14
const CLICK_RADIUS = 14
const GHOSTS = ["Line", "Scatter", "Segment", "VBar"]
const bytesOf = (text) => Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (c) => c.charCodeAt(0))
const make = (type, properties) => new Bokeh.Models[type](properties)
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]))
const typeSize = () => parseFloat(getComputedStyle(document.documentElement).fontSize)

function decoded(column) {
  if (typeof column === "string") return new Float32Array(bytesOf(column).buffer)
  if (!column.image) return column
  return [new (Bokeh.require("core/util/ndarray").Uint32NDArray)(bytesOf(column.image).buffer, column.shape)]
}

// Sets an axis up as described, and returns its range. Labels are plain text, or dollar signs would start TeX.
function layOut(axis, {label, low, high, ticks, percent, slanted, named}) {
  const plain = (text) => make("PlainText", {text})
  axis.setv({axis_label: label ? plain(label) : null, tags: named ? ["named"] : percent ? ["percent"] : []})
  if (slanted) axis.major_label_orientation = 0.6
  if (percent) axis.formatter = make("NumeralTickFormatter", {format: "0[.]0%"})
  if (ticks) axis.ticker = make("FixedTicker", {ticks: ticks.map(([at]) => at)})
  if (ticks) axis.major_label_overrides = new Map(ticks.map(([at, text]) => [at, plain(text)]))
  const limits = Object.fromEntries([["start", low], ["end", high]].filter(([, at]) => at !== null))
  return make(low === null || high === null ? "DataRange1d" : "Range1d", limits)
}

function readable(value, axis) {
  if (typeof value !== "number") return value
  if (axis?.tags.includes("named")) return axis.major_label_overrides.get(Math.round(value) + 0)?.text ?? ""
  if (axis?.tags.includes("percent")) return `${(100 * value).toFixed(1)}%`
  return (Number.isInteger(value) ? String(value) : value.toFixed(Math.abs(value) < 0.1 ? 3 : 2)).replace("-", "−")
}

class Chart {
  constructor(name) {
    this.name = name
    this.host = document.createElement("div")
    this.layers = new Map()
    this.ghosts = []
    this.host.addEventListener("dblclick", () => this.view?.reset())
    this.host.addEventListener("pointerdown", (event) => (this.pressed = event))
    this.host.addEventListener("click", (event) => this.click(event))
    this.host.addEventListener("pointermove", (event) => this.host.classList.toggle("clickable", !!this.nearest(event)))
  }

  async update({figure, axes, order, series, stale}) {
    if (figure) this.embed(JSON.parse(figure), axes)
    for (const [key, given] of Object.entries(series)) this.setLayer(key, given)
    for (const key of this.layers.keys()) if (!order.includes(key)) this.layers.delete(key)
    this.order = order
    this.arrange()
    for (const [key, layer] of this.layers) {
      if (!layer.source) continue
      dimmer.watch(layer, stale.includes(key), layer.given, (dim) => (layer.renderer.muted = dim))
    }
    if (figure) await this.show()
  }

  embed(item, axes) {
    this.remove()
    this.size = null
    this.document = Bokeh.require("document").Document.from_json(item)
    this.plot = this.document.roots()[0]
    this.plot.setv({x_range: layOut(this.plot.below[0], axes[0]), y_range: layOut(this.plot.left[0], axes[1])})
    this.hover = make("HoverTool", {tooltips: (source, at) => this.tooltip(source, at), renderers: [], limit: 1})
    this.plot.add_tools(this.hover)
    this.resizeType()
  }

  async show() {
    this.view = await Bokeh.require("core/build_views").build_view(this.plot, {parent: null, owner: Bokeh.index})
    this.view.build(this.host)
    await this.view.ready
  }

  remove() {
    this.view?.remove()
    this.view = null
    this.layers.clear()
    this.ghosts = []
    this.host.replaceChildren()
  }

  setLayer(key, given) {
    const layer = this.layers.get(key) ?? {}
    const {location, ...properties} = given.properties
    const look = JSON.stringify([given.glyph, properties])
    // Only the columns that changed are sent.
    const fields = Object.keys(properties).filter((name) => properties[name]?.field)
    const data = Object.fromEntries(fields.map((name) =>
      [name, name in given.columns ? decoded(given.columns[name]) : layer.source.data[name]]))
    if (look !== layer.look) {
      Object.assign(layer, {look}, given.drag ? this.handle(layer, given) : this.glyph(given, data))
    } else if (!given.drag) {
      layer.source.setv({data}, {check_eq: false})
    } else if (!layer.held) {
      layer.echo = location
      layer.renderer.location = location
    }
    this.layers.set(key, Object.assign(layer, {given}))
  }

  glyph({glyph, properties}, data, changes = {}) {
    const source = make("ColumnDataSource", {data})
    const drawn = make(glyph, {...this.scaled(properties), ...changes})
    if (glyph === "Text") drawn.setv({text_font: {value: this.plot.below[0].axis_label_text_font}})
    if (glyph === "Text" && !properties.text_font_size) drawn.text_font_size = {value: `${0.85 * this.size}px`}
    return {source, renderer: make("GlyphRenderer", {data_source: source, glyph: drawn, muted_glyph: "auto"})}
  }

  // Lines and points grow with the type.
  scaled(properties) {
    const grown = (value, name) => {
      if (name === "line_dash" && Array.isArray(value)) return value.map((length) => Math.round(grown(length, "size")))
      return typeof value === "number" && ["size", "line_width"].includes(name) ? (value * this.size) / USUAL_TYPE : value
    }
    return Object.fromEntries(Object.entries(properties).map(([name, value]) => [name, grown(value, name)]))
  }

  handle(layer, {properties, drag}) {
    const renderer = make("Span", {...this.scaled(properties), dimension: "height", editable: true, hover_line_width: 5,
      hover_line_color: properties.line_color, hover_line_alpha: 0.6})
    renderer.properties.location.change.connect(() => {
      if (renderer.location === layer.echo) return
      layer.held = true
      link.send(drag, renderer.location)
    })
    return {renderer}
  }

  release() {
    for (const layer of this.layers.values()) {
      if (!layer.held) continue
      layer.held = false
      layer.renderer.location = layer.echo = layer.given.properties.location
    }
  }

  arrange() {
    const layers = this.order.map((key) => this.layers.get(key))
    const renderers = [...this.ghosts, ...layers.map((layer) => layer.renderer)]
    const same = renderers.length === this.plot.renderers.length && renderers.every((one, at) => one === this.plot.renderers[at])
    if (same) return
    this.plot.setv({renderers}, {check_eq: false})
    const told = layers.filter(({given, source}) => source && given.glyph !== "Text" && (given.label || Object.keys(given.hover).length))
    this.hover.setv({renderers: told.map((layer) => layer.renderer)}, {check_eq: false})
  }

  pin(on) {
    if (!this.hover) return
    const faint = (glyph) => Object.fromEntries(["line_alpha", "fill_alpha"]
      .filter((name) => name === "line_alpha" || glyph === "Scatter" || glyph === "VBar").map((name) => [name, 0.22]))
    const kept = on && this.host.isConnected ? [...this.layers.values()].filter(({given}) => GHOSTS.includes(given.glyph)) : []
    this.ghosts = kept.map(({given, source}) => this.glyph(given, {...source.data}, faint(given.glyph)).renderer)
    this.host.classList.toggle("pinned", this.ghosts.length > 0)
    this.arrange()
  }

  resizeType() {
    if (!this.hover || this.size === typeSize()) return
    this.size = typeSize()
    for (const axis of [...this.plot.below, ...this.plot.left]) {
      axis.setv({axis_label_text_font_size: `${0.85 * this.size}px`, major_label_text_font_size: `${0.8 * this.size}px`})
    }
    for (const [key, layer] of this.layers) {
      layer.look = null
      this.setLayer(key, {...layer.given, columns: {}})
    }
    if (this.layers.size) this.arrange()
  }

  tooltip(source, {index}) {
    const {given} = [...this.layers.values()].find((layer) => layer.source === source)
    const axes = {x: this.plot.below[0], y: this.plot.left[0], top: this.plot.left[0]}
    const rows = new Map()
    for (const [name, column] of Object.entries({...source.data, ...mapValues(given.hover, decoded)})) {
      if (!(name in axes || name in given.hover)) continue
      const value = column[index]
      rows.set(axes[name] ? axes[name].axis_label?.text ?? "" : name, readable(value, axes[name]))
    }
    const tip = document.createElement("div")
    tip.style.cssText = `font: ${0.85 * this.size}px/1.4 ${getComputedStyle(document.body).fontFamily}; color: #1d2733`
    const add = (type, textContent) => tip.append(Object.assign(document.createElement(type), {textContent}))
    add("strong", given.label)
    rows.forEach((value, name) => add("div", name ? `${name}: ${value}` : value))
    return tip
  }

  nearest({clientX, clientY}) {
    const {left, top} = this.host.getBoundingClientRect()
    let best = null
    for (const {given, source} of this.view ? this.layers.values() : []) {
      if (!given.click) continue
      const {x_scale, y_scale} = this.view.frame
      source.data.x.forEach((x, position) => {
        const y = (source.data.y ?? source.data.top)[position]
        const distance = Math.hypot(left + x_scale.compute(x) - clientX, top + y_scale.compute(y) - clientY)
        if (distance < (best?.distance ?? CLICK_RADIUS)) best = {distance, position, key: given.click}
      })
    }
    return best
  }

  click(event) {
    const moved = Math.hypot(event.clientX - this.pressed?.clientX, event.clientY - this.pressed?.clientY) > 4
    const hit = !moved && this.nearest(event)
    if (hit) link.send(hit.key, hit.position)
  }
}

const charts = new Map()

async function updateCharts(updates, fresh) {
  if (fresh) {
    charts.forEach((chart) => chart.remove())
    charts.clear()
  }
  await Promise.all(all("[data-chart]").map((slot) => {
    const name = slot.dataset.chart
    if (!charts.has(name)) charts.set(name, new Chart(name))
    const chart = charts.get(name)
    if (slot.firstChild !== chart.host) slot.replaceChildren(chart.host)
    return chart.update(updates[name])
  }))
}
