const tidy = (number) => Number(number.toPrecision(12))
const digits = (number) => (String(number).split(".")[1] ?? "").length

export function render({model, el}) {
  el.innerHTML = `<div class="head"><span class="label"><span></span> <var></var></span>
    <span class="typed"><input type="number">${model.percent ? "%" : ""}</span></div><input type="range">`
  const [box, range] = el.querySelectorAll("input")
  const scale = model.percent ? 100 : 1
  const step = tidy(model.step * scale)
  let [waiting, typing] = [false, false]
  el.dataset.help = model.help
  el.querySelector(".label span").textContent = model.label
  el.querySelector("var").textContent = model.symbol
  for (const input of [box, range]) {
    input.setAttribute("aria-label", `${model.label} ${model.symbol}`.trim())
    input.setAttribute("aria-description", model.help)
  }
  Object.assign(range, {step, hidden: model.typed})
  box.step = Number.isInteger(model.step) ? 1 : "any"

  function show(number) {
    const share = (at) => (100 * (at - range.min)) / (range.max - range.min || 1)
    const ends = [share(range.min < 0 && range.max > 0 ? 0 : range.min), share(number)]
    range.value = number
    range.style.cssText = `--from: ${Math.min(...ends)}%; --to: ${Math.max(...ends)}%`
    if (!typing) box.value = number.toFixed(Math.max(digits(step), Math.min(digits(number), 3)))
  }
  function follow() {
    const limits = {min: tidy(model.start * scale), max: tidy(model.end * scale), disabled: model.disabled}
    for (const input of [box, range]) Object.assign(input, limits)
    if (!waiting) show(tidy(model.value * scale))
  }
  function commit(given) {
    const whole = Number.isInteger(model.step) ? Math.round(given) : given
    const number = Number.isNaN(given) ? model.value * scale : Math.min(Math.max(whole, range.min), range.max)
    ;[waiting, typing] = [true, false]
    show(tidy(number))
    const send = () => ([waiting, model.value] = [false, tidy(number / scale)])
    el.dispatchEvent(new CustomEvent("act", {bubbles: true, composed: true, detail: {key: el, send}}))
  }
  range.oninput = () => commit(range.valueAsNumber)
  box.oninput = () => (typing = true)
  box.onchange = () => commit(box.valueAsNumber)
  box.onkeydown = (event) => {
    const direction = {ArrowUp: 1, ArrowDown: -1}[event.key]
    if (!direction) return
    event.preventDefault()
    commit((box.valueAsNumber || 0) + step * direction)
  }
  el.addEventListener("input", (event) => event.stopPropagation())
  model.on(["value", "start", "end", "disabled"], follow)
  follow()
}
