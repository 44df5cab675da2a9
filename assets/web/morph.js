// Brings the page's HTML up to date in place, so that focus, scrolling, open folds and plots survive.

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`

function ownedByBrowser(element, name) {
  return name === "data-dimmed" || name === "data-highlight" ||
    (name === "open" && element.nodeName === "DETAILS") || (name === "style" && element.type === "range")
}

function morphAttributes(element, wanted) {
  for (const {name} of [...element.attributes]) {
    if (!wanted.hasAttribute(name) && !ownedByBrowser(element, name)) element.removeAttribute(name)
  }
  for (const {name, value} of wanted.attributes) {
    if (element.getAttribute(name) !== value && !ownedByBrowser(element, name)) element.setAttribute(name, value)
  }
}

function morphChildren(parent, wanted) {
  const spare = new Map()
  for (const node of parent.childNodes) {
    const key = keyOf(node)
    spare.has(key) ? spare.get(key).push(node) : spare.set(key, [node])
  }
  const nodes = [...wanted.childNodes].map((model) => {
    const node = spare.get(keyOf(model))?.shift()
    if (!node) return model
    if (node.nodeType !== Node.ELEMENT_NODE) {
      if (node.data !== model.data) node.data = model.data
    } else if (!node.isEqualNode(model)) {
      morphAttributes(node, model)
      if (!node.dataset.chart) morphChildren(node, model)
    }
    return node
  })
  for (const unused of spare.values()) unused.forEach((node) => node.remove())
  let next = parent.firstChild
  for (const node of nodes) {
    node === next ? (next = next.nextSibling) : parent.insertBefore(node, next)
  }
}

function morph(element, html) {
  const template = document.createElement("template")
  template.innerHTML = html
  morphChildren(element, template.content)
}
