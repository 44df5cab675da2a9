// One request is under way at a time. Meanwhile only the newest value of each slider or dragged line is kept.

const RESTING_AFTER = 500
const SILENCE = 3000
const monitors = new Map()

function markBody() {
  const some = (name) => [...monitors.values()].some((one) => one[name])
  const marks = {state: some("pending") ? "pending" : "current", background: some("background") ? "running" : "idle"}
  for (const [name, mark] of Object.entries(marks)) if (document.body.dataset[name] !== mark) document.body.dataset[name] = mark
}

function find(root, selector) {
  return [...root.querySelectorAll("*")].flatMap((one) =>
    one.matches(selector) ? [one] : one.shadowRoot ? find(one.shadowRoot, selector) : [])
}

const waitingScripts = () => [...document.querySelectorAll("script[data-waiting]")]

function load(script) {
  const fresh = Object.assign(document.createElement("script"), {src: script.dataset.waiting, async: false})
  document.head.append(fresh)
  return new Promise((resolve) => (fresh.onload = resolve)).then(() => script.remove())
}

const nextFrame = () => new Promise(requestAnimationFrame)

// Wait until new views are built and plots are painted. Bokeh 3.9.2 never settles the promise of a paint whose timer is
// late and is replaced, and from then on neither the plot nor the root is ever ready. So plots get three frames at most.
async function painted(root) {
  await nextFrame()
  for (let ready; ready !== root.ready; ) {
    const others = () => [...root.views.all_views()].filter((one) => one !== root && !one.frame).map((one) => one.ready)
    await Promise.race([(ready = root.ready), nextFrame().then(nextFrame).then(() => Promise.all(others()))]).catch(console.error)
  }
}

export function render({model, view}) {
  const [frame, waiting, ending] = [view.parent.el, new Map(), new AbortController()]
  const on = (target, type, listener) => target.addEventListener(type, listener, {signal: ending.signal, capture: true})
  let asked = model.status.answered
  let awaited = asked // The last request that the visitor caused.
  let [drawn, wanted, pressed, dragging, resting, highlighted, heard, loading] = [0, true, false, false, null, null, 0, null]

  function mark() {
    const pending = wanted || drawn < awaited || model.status.pending
    monitors.set(view, {pending, background: model.status.background})
    markBody()
  }
  function flush(again = false) {
    const listening = !model.served || view.model.document?.is_idle // A notebook's document is never idle.
    if (listening && (again || (wanted && model.status.answered >= awaited))) {
      waiting.forEach((send) => send())
      waiting.clear()
      const size = Math.round(parseFloat(getComputedStyle(document.documentElement).fontSize))
      model.send_msg({asked: ++asked, dragging, type_size: size, has_scripts: !waitingScripts().length})
      ;[awaited, wanted, heard] = [wanted ? asked : awaited, false, performance.now()]
    }
    mark()
  }
  // The widget's own listeners come first, and Panel hands on their changes before this request.
  function ask() {
    wanted = true
    mark()
    setTimeout(() => flush())
  }
  function rest() {
    clearTimeout(resting)
    if (dragging) ask()
    dragging = false
  }
  async function answered() {
    const {status} = model
    ;[drawn, heard] = [0, performance.now()]
    if (status.scripts) loading ??= Promise.all(waitingScripts().map(load)).then(ask)
    await Promise.resolve() // The rest of the message.
    flush()
    await painted(view.root)
    if (status !== model.status) return
    drawn = status.answered
    mark()
    if (status.pending || !status.highlights || status.highlights === highlighted) return
    highlighted = status.highlights
    find(frame.shadowRoot, ".highlight")[0]?.scrollIntoView({block: "nearest"})
  }

  on(frame, "act", ({detail}) => {
    waiting.set(detail.key, detail.send)
    ;[wanted, dragging] = [true, pressed]
    clearTimeout(resting)
    resting = setTimeout(rest, RESTING_AFTER)
    flush()
  })
  for (const type of ["click", "input", "keyup"]) {
    frame.addEventListener(type, ({key}) => (!key || key === "Enter" || key === "Escape") && ask(), {signal: ending.signal})
  }
  for (const type of ["pointerover", "focusin"]) {
    on(frame, type, (event) => {
      const path = event.composedPath()
      const [helped, side] = [path.find((one) => one.dataset?.help), path.find((one) => one.role === "complementary")]
      if (helped && side) side.dataset.told = helped.dataset.help
      else if (helped) helped.title = helped.dataset.help
    })
  }
  on(window, "resize", ask)
  on(window, "pointerdown", () => (pressed = true))
  for (const type of ["pointerup", "pointercancel"]) on(window, type, () => rest((pressed = false)))
  on(window, "beforeunload", (event) => {
    if (!model.status.unsaved || document.body.dataset.resuming) return
    event.preventDefault()
    event.stopImmediatePropagation() // Or Bokeh would never again report a lost connection, though the visitor stays.
  })
  on(window, "pageshow", ({persisted}) => persisted && location.reload())
  model.on("status", answered)
  model.on("remove", () => {
    ending.abort()
    clearInterval(watch)
    monitors.delete(view)
  })
  view.model.document.idle.connect(ask)
  // A notebook drops what is sent before its channel to the kernel is open. And Panel 1.9.6 can leave a message in its
  // queue until the next one is sent, if it was queued just as an earlier one had been written.
  const watch = setInterval(() => {
    const {answered, pending, background} = model.status
    const patience = model.served || answered ? SILENCE : 0
    if ((answered < awaited || pending || background) && performance.now() - heard > patience) flush(true)
  }, RESTING_AFTER)
  ask()
}
