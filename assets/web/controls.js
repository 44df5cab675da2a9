// Native form controls: what they tell the server, and how they show the server's values.

const UPLOAD_PIECE = 2 ** 21
const NO_HELP = "Point at a control to read what it does."
const all = (selector, root = document) => [...root.querySelectorAll(selector)]
const sharing = (control) => all(`[data-set="${CSS.escape(control.dataset.set)}"]`)
const tidy = (number) => String(Number(number.toPrecision(12)))
const typing = new WeakSet()

function paintTrack(range) {
  const share = (value) => (100 * (value - range.min)) / (range.max - range.min || 1)
  const ends = [share(range.min < 0 && range.max > 0 ? 0 : range.min), share(range.value)]
  range.style.cssText = `--from: ${Math.min(...ends)}%; --to: ${Math.max(...ends)}%`
}

function showValue(control, value) {
  if (control.type === "checkbox" || control.type === "radio") {
    const several = control.dataset.several !== undefined
    control.checked = several ? value.includes(control.value) : value === (control.type === "radio" ? control.value : "true")
  } else if (control.dataset.scale) {
    const number = Number(tidy(value * control.dataset.scale))
    const digits = (text) => (text.split(".")[1] ?? "").length
    const places = Math.max(digits(control.dataset.step ?? ""), Math.min(digits(String(number)), 3))
    const shown = control.type === "range" ? String(number) : number.toFixed(places)
    if (control.value !== shown && !typing.has(control)) control.value = shown
    if (control.type === "range") paintTrack(control)
  } else if (control.value !== value && !typing.has(control)) {
    control.value = value
  }
}

function valueOf(control) {
  if (control.dataset.several !== undefined) return sharing(control).filter((box) => box.checked).map((box) => box.value)
  if (control.type === "checkbox") return String(control.checked)
  if (!control.dataset.scale) return control.value
  return tidy(Math.min(Math.max(control.valueAsNumber, control.min), control.max) / control.dataset.scale)
}

function commit(control) {
  typing.delete(control)
  const value = control.type === "number" && control.value === "" ? link.values[control.dataset.set] : valueOf(control)
  if (control.dataset.scale) sharing(control).forEach((twin) => showValue(twin, value))
  link.send(control.dataset.set, value)
}

async function upload(chooser, file) {
  const piece = {name: file.name, size: file.size}
  const length = file.size > chooser.dataset.limit ? 0 : file.size
  let offset = 0
  link.uploads += 1
  link.mark()
  try {
    do {
      const data = await new Promise((resolve, reject) => {
        const reader = Object.assign(new FileReader(), {onerror: reject})
        reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "")
        reader.readAsDataURL(file.slice(offset, Math.min(offset + UPLOAD_PIECE, length)))
      })
      await link.send(chooser.dataset.upload, {...piece, offset, data})
      offset += UPLOAD_PIECE
    } while (offset < length)
  } finally {
    chooser.value = ""
    link.uploads -= 1
    link.mark()
  }
}

document.addEventListener("input", ({target}) => {
  if (!target.dataset.set) return
  if (target.type === "number" || target.type === "text") typing.add(target)
  else if (target.type === "range") commit(target)
})

document.addEventListener("change", ({target}) => {
  if (target.dataset.upload && target.files.length) upload(target, target.files[0])
  else if (target.dataset.set && target.type !== "range") commit(target)
})

document.addEventListener("focusout", ({target}) => typing.delete(target))

document.addEventListener("click", ({target}) => {
  const button = target.closest("[data-press]")
  if (button) link.send(button.dataset.press, button.value)
  if (button?.role === "tab") link.reveal = button.closest(".tabs")
})

document.addEventListener("keydown", (event) => {
  const {target, key} = event
  if (target.type === "number" && (key === "ArrowUp" || key === "ArrowDown")) {
    event.preventDefault()
    target.value = tidy((target.valueAsNumber || 0) + target.dataset.step * (key === "ArrowUp" ? 1 : -1))
    commit(target)
  } else if (target.role === "tab") {
    const tabs = [...target.parentNode.children]
    const at = tabs.indexOf(target)
    const next = {ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1}[key]
    if (next === undefined) return
    event.preventDefault()
    tabs.at(next).focus()
    tabs.at(next).click()
  }
})

for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({target}) => {
    const helped = target.closest?.("[data-help]")
    const help = document.getElementById("help")
    if (helped?.closest("#side")) help.textContent = helped.dataset.help
    else if (helped) helped.title = helped.dataset.help
    if (!target.closest?.("#side") && help.textContent !== NO_HELP) help.textContent = NO_HELP
  })
}
