function scrolled(root) {
  return [...root.querySelectorAll("*")].flatMap((one) => [...(one.scrollTop ? [one] : []), ...(one.shadowRoot ? scrolled(one.shadowRoot) : [])])
}

export function render({model, view}) {
  let [store, written] = [null, {}]
  try {
    store = localStorage
  } catch {
    // The visitor's browser forbids storage, so all is kept for this visit only.
  }
  const stored = Object.entries(store ?? {}).filter(([key]) => key.startsWith(model.prefix))
  function write() {
    for (const name of Object.keys(written)) if (!(name in model.kept)) store?.removeItem(model.prefix + name)
    for (const [name, text] of Object.entries(model.kept)) if (text !== written[name]) store?.setItem(model.prefix + name, text)
    written = model.kept
  }
  model.on("kept", write)
  model.on("place", () => scrolled(view.parent.el.shadowRoot).forEach((one) => one.matches(".results, .guide") && one.scrollTo(0, 0)))
  written = model.kept ?? {}
  model.found = Object.fromEntries(stored.map(([key, text]) => [key.slice(model.prefix.length), text]))
}
