// The exported course. Every number and curve was recorded beforehand: this only chooses among them.

"use strict"

const all = (selector, root = document) => [...root.querySelectorAll(selector)]
const made = (type, properties) => Object.assign(document.createElement(type), properties)
const {store, lesson} = document.body.dataset

// A browser may forbid storage, and then nothing is kept beyond this page.
function recalled(name) {
  const fresh = {predictions: {}, exercise: "", step: 1, revealed: false}
  try {
    return {...fresh, ...JSON.parse(localStorage.getItem(store + name))}
  } catch {
    return fresh
  }
}

function showProgress(label) {
  const {predictions, exercise, step} = recalled(label.dataset.lesson)
  const answers = JSON.parse(label.dataset.answers)
  const right = Object.entries(predictions).map(([at, chosen]) => chosen === answers[at - 1])
  const told = [
    right.length && `${right.filter(Boolean).length} of ${right.length} prediction${right.length > 1 ? "s" : ""} right`,
    {solved: "exercise solved", shown: "solution shown"}[exercise],
  ]
  label.textContent = told.filter(Boolean).join(", ").replace(/^./, (first) => first.toUpperCase())
  if (!exercise && step > 1) label.closest("li").querySelector("a").hash = `step-${step}`
}

function runLesson({pool, figures, parts, thousands}) {
  const [done, drawn] = [recalled(lesson), new Map()]
  let [queue, waiting] = [Promise.resolve(), 0]

  function remember(count) {
    done.step = count
    history.replaceState(null, "", `#step-${count}`)
    all(".stops a").forEach((stop, at) => stop.classList.toggle("visited", at + 1 in done.predictions || (at === parts.length - 1 && !!done.exercise)))
    try {
      localStorage.setItem(store + lesson, JSON.stringify(done))
    } catch {
      // See above.
    }
  }

  function element(block) {
    if ("html" in block) {
      const words = made("div", {className: "text", innerHTML: pool[block.html]})
      all("button", words).forEach((button) => (button.tabIndex = -1))
      return words
    }
    if (!drawn.has(block.figure)) {
      const innerHTML = '<figcaption></figcaption><div class="canvas" role="img"></div><div class="key"></div><p class="overlay"></p>'
      drawn.set(block.figure, {figure: made("figure", {innerHTML})})
    }
    const {figure} = drawn.get(block.figure)
    const [caption, canvas, key, overlay] = [...figure.children].filter((one) => !one.matches(".printed"))
    ;[caption.innerHTML, key.innerHTML, overlay.textContent] = [`<span class="title">${pool[block.heading]}</span>`, pool[block.key], block.message]
    ;[canvas.ariaLabel, canvas.dataset.chart] = [block.label, block.name]
    return figure
  }

  async function draw(box, blocks) {
    const wanted = blocks.map(element)
    if (wanted.length !== box.children.length || wanted.some((one, at) => one !== box.children[at])) box.replaceChildren(...wanted)
    for (const block of blocks.filter((one) => "figure" in one)) {
      const found = drawn.get(block.figure)
      found.view ??= (await Bokeh.embed.embed_item(figures[block.figure], found.figure.querySelector(".canvas"))).roots[0]
      const [{model}, layers] = [found.view, pool[block.layers]]
      const events = model.renderers.filter(({id}) => id in layers).map(({id, data_source}) => {
        const entries = Object.entries(layers[id]).map(([name, place]) => [name, pool[place]])
        return {kind: "ModelChanged", model: {id: data_source.id}, attr: "data", new: {type: "map", entries}}
      })
      model.document.apply_json_patch({events})
      model.renderers.forEach((renderer) => (renderer.visible = renderer.id in layers))
      await found.view.ready
    }
  }

  // Drawings take turns, and each takes the newest position when its turn comes.
  function later(work) {
    waiting += 1
    document.body.dataset.state = "pending"
    queue = queue.then(work).finally(() => --waiting || (document.body.dataset.state = "current"))
  }

  function typedNumber(typed) {
    const bare = typed.replace(/\s/g, "").replace("−", "-")
    const plain = bare.replaceAll(",", new RegExp(thousands).test(bare) ? "" : ".")
    return Number(plain.replace(/%$/, "") || NaN) / (plain.endsWith("%") ? 100 : 1)
  }

  function runPart(section, at) {
    const [part, count] = [parts[at], at + 1]
    const [tracks, verdict, box] = [all(".track :is(input, select)", section), section.querySelector(".verdict"), section.querySelector("[name=typed]")]
    const frame = () => part.frames[tracks.map((track) => track.value).join()]

    function show() {
      tracks.forEach((track, k) => (track.ariaValueText = track.previousElementSibling.value = part.shown[k][track.value]))
      for (const slot of all("[data-slot]", section)) slot.innerHTML = pool[frame().slots[slot.dataset.slot]]
      verdict?.replaceChildren()
      later(() => draw(section.querySelector(".after"), frame().picture))
    }
    function move(positions) {
      tracks.forEach((track, k) => (track.value = positions[k]))
      show()
    }
    function mark(marks, right) {
      all(".options li", section).forEach((row, k) => {
        row.querySelector(".mark")?.remove()
        row.className = k in marks ? (k === right ? "right" : "wrong") : ""
        if (k in marks) row.append(made("span", {className: "mark", textContent: marks[k]}))
      })
    }
    function reveal() {
      const chosen = done.predictions[count]
      section.classList.add("revealed")
      mark({[chosen]: "Your prediction", [part.answer]: chosen === part.answer ? "As you predicted" : "What happens"}, part.answer)
      for (const option of all(".options button", section)) {
        option.ariaDisabled = "true"
        delete option.dataset.value
      }
      show()
    }
    function judge(right, outcome = "solved") {
      verdict.innerHTML = pool[frame().slots[outcome === "shown" ? "solution" : right ? "right" : "wrong"]]
      if (right) done.exercise ||= outcome
    }
    const actions = {
      reveal,
      restore: () => move(part.start),
      option(chosen) {
        if (verdict) {
          mark({[chosen]: chosen === part.answer ? "Right" : "Your answer"}, part.answer)
          return judge(chosen === part.answer)
        }
        done.predictions[count] = chosen
        reveal()
      },
      check() {
        const [answer, {value, met}] = [box && typedNumber(box.value), frame()]
        if (box && !Number.isFinite(answer)) return verdict.replaceChildren(made("div", {className: "note warning", textContent: box.dataset.refusal}))
        judge(box ? value !== null && Math.abs(answer - value) <= part.within : met)
      },
      solve() {
        move(part.solution)
        mark({[part.answer]: "Right"}, part.answer)
        judge(true, "shown")
      },
    }
    function act(action, position) {
      actions[action]?.(Number(position))
      remember(count)
    }
    section.addEventListener("click", ({target}) => {
      const pressed = target.closest("[data-value]")
      if (pressed && !pressed.closest(".picture")) act(...pressed.dataset.value.split(" "))
    })
    box?.addEventListener("keydown", ({key}) => key === "Enter" && act("check"))
    tracks.forEach((track, k) => {
      track.value = part.start[k] // A browser restores its controls on a reload.
      track.addEventListener("input", show)
    })
    if (part.before) later(() => draw(section.querySelector(".before"), part.before))
    if (verdict) show()
    else if (count in done.predictions) reveal()
    // The handout asks the exercise as it was set.
    return () => verdict && frame() !== part.frames[part.start.join()] && move(part.start)
  }

  // Plots are not laid out again for paper, so copies of them are printed, scaled to fit.
  function copyPlots() {
    all(".printed").forEach((copy) => copy.remove())
    for (const {figure, view} of drawn.values()) {
      if (!view || !figure.isConnected || !figure.closest(".before, .exercise")) continue
      const {canvas} = view.export("png")
      const copy = made("canvas", {className: "printed", width: canvas.width, height: canvas.height})
      copy.getContext("2d").drawImage(canvas, 0, 0)
      figure.querySelector(".canvas").after(copy)
    }
  }

  const restorers = all(".step").map(runPart)
  const place = document.getElementById(location.hash.slice(1) || `step-${done.step}`)
  later(() => place && place.id !== "step-1" && place.scrollIntoView())
  addEventListener("beforeprint", copyPlots)
  document.querySelector("[data-print]").onclick = () => {
    restorers.forEach((restore) => restore())
    later(() => print())
  }
}

if (lesson) runLesson(JSON.parse(document.getElementById("recorded").textContent))
else {
  addEventListener("pageshow", () => all("span[data-lesson]").forEach(showProgress))
  document.body.dataset.state = "current"
}
