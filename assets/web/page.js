// The exchange with the server. One message is under way at a time, and it holds each control's newest value.

const DIM_AFTER = 300
const RESTING_AFTER = 500
const ADDRESS_EVERY = 350 // Safari allows 100 changes of address in 30 seconds.
const byId = (id) => document.getElementById(id)

// Dims what is stale, unless new results keep arriving. Once dim it stays so until it is current, so nothing flickers.
const dimmer = {
  watched: new WeakMap(),
  watch(thing, stale, content, dim) {
    const known = this.watched.get(thing)
    if (stale && known && (known.dimmed || known.content === content)) return known.dimmed && dim(true)
    clearTimeout(known?.timer)
    if (!stale) return this.watched.delete(thing) && dim(false)
    const state = {content, timer: setTimeout(() => dim((state.dimmed = true)), DIM_AFTER)}
    this.watched.set(thing, state)
  },
}

const link = {
  outbox: new Map(), underWay: new Map(), waiters: [], answered: [], values: {},
  sent: 0, received: 0, drawing: 0, uploads: 0, dragging: false, toldDragging: false, pending: true,

  send(key, value) {
    this.outbox.delete(key)
    this.outbox.set(key, value)
    if (this.pointerDown) this.drag(true)
    const answer = new Promise((resolve) => this.waiters.push(resolve))
    this.flush()
    return answer
  },

  drag(on) {
    this.dragging = on
    clearTimeout(this.resting)
    on ? (this.resting = setTimeout(() => this.drag(false), RESTING_AFTER)) : this.flush()
  },

  flush() {
    if (this.model && this.received === this.sent && (this.outbox.size || this.toldDragging !== this.dragging)) {
      const [inputs, dragging] = [[...this.outbox], this.dragging]
      Object.assign(this, {underWay: this.outbox, outbox: new Map(), answered: this.waiters, waiters: [], toldDragging: dragging})
      this.model.send_msg(JSON.stringify({number: ++this.sent, dragging, inputs}))
    }
    this.mark()
  },

  // The marker by which tests and benchmarks know that what is drawn belongs to the present settings.
  mark() {
    const unanswered = this.underWay.size > 0 || this.outbox.size > 0
    const state = unanswered || this.pending || this.drawing || this.uploads ? "pending" : "current"
    if (document.body.dataset.state !== state) document.body.dataset.state = state
    dimmer.watch(this, unanswered && !this.uploads, this.received, (dim) => document.body.toggleAttribute("data-lagging", dim))
  },

  receive(text) {
    const message = JSON.parse(text)
    if (message.received === this.sent) {
      this.underWay = new Map()
      this.answered.splice(0).forEach((resolve) => resolve())
    }
    Object.assign(this, {received: message.received, pending: message.pending, drawing: this.drawing + 1})
    this.flush()
    this.queue = Promise.resolve(this.queue).then(() => draw(message)).catch(console.error).then(() => {
      // Bokeh paints in the next frame, and has asked for it first.
      requestAnimationFrame(() => {
        this.drawing -= 1
        this.mark()
      })
    })
  },
}

const address = {
  follow(page, query) {
    const moved = this.page && this.page !== page && !this.returning
    Object.assign(this, {page, query, returning: false})
    all("[data-address]").forEach((element) => (element.textContent = location.origin + location.pathname + query))
    if (moved) history.pushState(null, "", query)
    else if (!this.timer) this.write()
  },
  write() {
    this.timer = null
    if (location.search === this.query || this.returning) return
    history.replaceState(null, "", this.query)
    this.timer = setTimeout(() => this.write(), ADDRESS_EVERY)
  },
}

function showPage(page) {
  document.body.dataset.page = page
  for (const anchor of all("nav a")) {
    anchor.ariaCurrent = anchor.dataset.page === page ? "page" : null
    if (anchor.ariaCurrent) document.title = `${anchor.textContent} · IRT Explorer`
  }
  byId("pin").ariaPressed = "false"
  byId("help").textContent = NO_HELP
  for (const id of ["sidebar", "main"]) byId(id).replaceChildren()
}

function showHighlights(names) {
  for (const element of all(names.length ? "[data-name]" : "[data-highlight]")) {
    const [was, is] = [element.hasAttribute("data-highlight"), names.includes(element.dataset.name)]
    element.toggleAttribute("data-highlight", is)
    if (!is || was) continue
    for (let fold = element; (fold = fold.parentNode.closest("details")); ) fold.open = true
    element.scrollIntoView({block: "nearest"})
  }
}

async function draw({page, fresh, sections, values, highlights, files, background, ...message}) {
  if (fresh) showPage(page)
  for (const [id, html] of Object.entries(sections)) morph(byId(id), html)
  if ("dialog" in sections) sections.dialog ? byId("dialog").open || byId("dialog").showModal() : byId("dialog").close()
  const reshaped = "sidebar" in sections || "main" in sections || "guide" in sections
  for (const control of all("[data-set]")) {
    const key = control.dataset.set
    const edited = link.outbox.has(key) || link.underWay.has(key)
    if (!edited && (reshaped || control.shown !== String(values[key]) || document.activeElement === control)) showValue(control, values[key])
    control.shown = edited ? null : String(values[key])
  }
  link.values = values
  for (const element of all("[data-stale], [data-dimmed]")) {
    dimmer.watch(element, element.hasAttribute("data-stale"), element.textContent, (dim) =>
      element.toggleAttribute("data-dimmed", dim && element.hasAttribute("data-stale")))
  }
  showHighlights(highlights)
  if (!link.underWay.size) link.reveal?.scrollIntoView({block: "nearest"})
  if (!link.underWay.size && !message.pending) link.reveal = null
  address.follow(page, message.address)
  document.body.dataset.background = background ? "running" : "idle"
  files.forEach(({name, content}) => save(name, new Blob([bytesOf(content)])))
  await updateCharts(message.charts, fresh)
}

function toggle(id, act) {
  byId(id).addEventListener("click", ({currentTarget: button}) => {
    const on = button.ariaPressed !== "true"
    button.ariaPressed = String(on)
    act(on)
  })
}

toggle("pin", (on) => charts.forEach((chart) => chart.pin(on)))
toggle("projector", (on) => {
  document.documentElement.classList.toggle("projector", on)
  charts.forEach((chart) => chart.resizeType())
  document.querySelector("#main [data-highlight]")?.scrollIntoView({block: "nearest"})
  on ? sessionStorage.setItem("projector", "on") : sessionStorage.removeItem("projector")
})
if (sessionStorage.getItem("projector")) byId("projector").click()
addEventListener("resize", () => charts.forEach((chart) => chart.resizeType()))
addEventListener("pointerdown", () => (link.pointerDown = true), true)
for (const type of ["pointerup", "pointercancel"]) {
  addEventListener(type, () => {
    link.pointerDown = false
    link.drag(false)
    charts.forEach((chart) => chart.release())
  }, true)
}
addEventListener("popstate", () => {
  address.returning = true
  link.send("address", location.search)
})
byId("dialog").addEventListener("close", () => byId("dialog").hasChildNodes() && link.send("dialog", ""))
byId("dialog").addEventListener("click", ({target, offsetX, offsetY}) => {
  const outside = offsetX < 0 || offsetY < 0 || offsetX > target.offsetWidth || offsetY > target.offsetHeight
  if (target === byId("dialog") && outside) target.close()
})
document.addEventListener("click", (event) => {
  const anchor = event.target.closest('a[href^="?"]')
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return
  event.preventDefault()
  link.send("address", anchor.search)
})

document.body.dataset.state = "pending"
window.irtExplorer = {
  charts,
  connect(model, bokehDocument) {
    link.model = model
    model.on("msg:custom", (text) => link.receive(text))
    bokehDocument.on_event("connection_lost", {execute: () => (byId("offline").hidden = false)})
    const greet = () => link.send("hello", null)
    bokehDocument.is_idle ? greet() : bokehDocument.idle.connect(greet)
  },
}
