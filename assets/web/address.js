const WRITE_EVERY = 350 // Safari allows 100 changes of address in 30 seconds.
const RETRY_EVERY = 3000

export function render({model, el, view}) {
  const ending = new AbortController()
  const on = (type, listener) => addEventListener(type, listener, {signal: ending.signal})
  let [entry, timer, returning] = [null, null, false]

  function write() {
    timer = null
    if (location.search === model.place.query || returning) return
    history.replaceState(null, "", model.place.query)
    timer = setTimeout(write, WRITE_EVERY)
  }
  function follow() {
    const {page, title, query, step} = model.place
    document.title = `${title} · IRT Explorer`
    document.body.dataset.page = page
    if (entry && entry !== `${page} ${step}` && !returning) history.pushState(null, "", query)
    ;[entry, returning] = [`${page} ${step}`, false]
    if (!timer) write()
  }
  function go(query) {
    const detail = {key: el, send: () => model.send_msg(query)}
    el.dispatchEvent(new CustomEvent("act", {bubbles: true, composed: true, detail}))
  }
  function project() {
    document.documentElement.classList.toggle("projector", model.projector)
    sessionStorage.setItem("projector", model.projector ? "on" : "")
    dispatchEvent(new Event("resize"))
  }
  on("popstate", () => {
    returning = location.search !== model.place.query
    go(location.search)
  })
  on("click", (event) => {
    const anchor = event.composedPath().find((one) => one.matches?.('a[href^="?"]'))
    if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return
    event.preventDefault()
    go(anchor.search)
  })
  // Bokeh's own reconnection loses binary columns (3.9.2), so the page is loaded again with the same session.
  async function resume() {
    const answer = await fetch(document.querySelector("script[src]").src, {cache: "no-store"}).catch(() => null)
    if (!answer?.ok) return setTimeout(resume, RETRY_EVERY)
    document.body.dataset.resuming = "true"
    location.replace(`${model.place.query}&bokeh-session-id=${model.session}`)
  }
  view.model.document.on_event("connection_lost", () => {
    document.getElementById("offline").hidden = false
    document.body.dataset.state = "pending"
    setTimeout(resume, RETRY_EVERY / 3)
  })
  model.on("place", follow)
  model.on("projector", project)
  model.on("remove", () => ending.abort())
  document.getElementById("opening")?.remove()
  model.origin = location.origin + location.pathname
  if (sessionStorage.getItem("projector")) model.projector = true
  if (model.projector) project()
  follow()
}
