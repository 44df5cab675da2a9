export function render({model, el}) {
  const tabs = model.labels.map((textContent, at) =>
    Object.assign(document.createElement("button"), {textContent, role: "tab", onclick: () => (model.active = at)}))
  function show() {
    tabs.forEach((tab, at) => Object.assign(tab, {ariaSelected: at === model.active, tabIndex: at === model.active ? 0 : -1}))
  }
  el.onkeydown = (event) => {
    const at = tabs.indexOf(event.target)
    const next = tabs.at({ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1}[event.key] ?? at)
    if (next === event.target) return
    event.preventDefault()
    next.focus()
    next.click()
  }
  el.role = "tablist"
  el.append(...tabs)
  model.on("active", show)
  show()
}
