export function render({model, el, view}) {
  const stops = () => [...el.querySelectorAll("a, button, summary, [tabindex]")]
  function show() {
    const focused = stops().indexOf(el.getRootNode().activeElement)
    el.innerHTML = model.html
    view.el.toggleAttribute("data-empty", !model.html)
    stops()[focused]?.focus({preventScroll: true})
  }
  el.onclick = ({target}) => {
    const pressed = target.closest("[data-value]")
    if (pressed) model.send_msg(pressed.dataset.value)
    if (!target.matches("[data-copy]")) return
    // navigator.clipboard does not exist on a class's plain http address.
    document.addEventListener("copy", (event) => {
      event.clipboardData.setData("text/plain", el.querySelector("code").textContent)
      event.preventDefault()
    }, {once: true})
    if (document.execCommand("copy")) target.textContent = "Copied"
  }
  model.on("html", show)
  show()
}
