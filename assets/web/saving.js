// Saving files, and plots as images with their title and legend.

const SVG = "http://www.w3.org/2000/svg"
const PNG_SCALE = 3

function save(name, blob) {
  const anchor = Object.assign(document.createElement("a"), {download: name, href: URL.createObjectURL(blob)})
  anchor.click()
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000)
}

// The image copies the places that the title, plot and legend have on the screen.
async function figureAsSvg(figure, chart) {
  const frame = figure.getBoundingClientRect()
  const shared = figure.parentNode.parentNode.querySelector(":scope > .legend")
  const legend = figure.querySelector(".legend") ?? shared
  const svg = document.createElementNS(SVG, "svg")
  const place = (element, attributes) => {
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value))
    return element === svg ? svg : svg.appendChild(element)
  }
  const write = (source, x, y) => {
    const {fontSize, fontWeight, fontFamily, color} = getComputedStyle(source)
    const look = {"font-size": fontSize, "font-weight": fontWeight, "font-family": fontFamily, fill: color}
    place(document.createElementNS(SVG, "text"), {x, y, ...look}).textContent = source.textContent
  }
  const box = chart.host.getBoundingClientRect()
  const line = 1.4 * typeSize()
  place(document.createElementNS(SVG, "rect"), {width: "100%", height: "100%", fill: "white"})
  write(figure.querySelector("figcaption > span"), 8, line)
  const drawing = await (await chart.view.export("svg").to_blob()).text()
  place(new DOMParser().parseFromString(drawing, "image/svg+xml").documentElement, {x: box.left - frame.left, y: 1.3 * line})
  let [x, y, width] = [8, 2.1 * line + box.height, frame.width]
  for (const entry of legend?.children ?? []) {
    const [picture, length] = [entry.firstChild.getBoundingClientRect(), entry.getBoundingClientRect().width]
    if (x > 8 && x + length > frame.width) [x, y] = [8, y + line]
    place(entry.firstChild.cloneNode(true), {x, y: y - 0.85 * picture.height, width: picture.width, height: picture.height})
    write(entry, x + picture.width + 5, y)
    width = Math.max(width, x + length + 8)
    x += length + line
  }
  const height = Math.ceil(legend?.children.length ? y + 0.6 * line : y - 0.6 * line)
  place(svg, {width: Math.ceil(width), height, viewBox: `0 0 ${Math.ceil(width)} ${height}`})
  return new Blob([new XMLSerializer().serializeToString(svg)], {type: "image/svg+xml"})
}

async function asPng(svg) {
  const image = Object.assign(new Image(), {src: URL.createObjectURL(svg)})
  await image.decode()
  const canvas = Object.assign(document.createElement("canvas"), {width: PNG_SCALE * image.width, height: PNG_SCALE * image.height})
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height)
  URL.revokeObjectURL(image.src)
  return new Promise((resolve) => canvas.toBlob(resolve))
}

document.addEventListener("click", async ({target}) => {
  if (target.dataset.save) {
    const figure = target.closest("figure")
    const svg = await figureAsSvg(figure, charts.get(figure.dataset.key))
    save(`${figure.dataset.key}.${target.dataset.save}`, target.dataset.save === "png" ? await asPng(svg) : svg)
  } else if (target.dataset.copy !== undefined) {
    // navigator.clipboard does not exist on a class's plain http address.
    getSelection().selectAllChildren(target.closest("dialog").querySelector("code"))
    if (document.execCommand("copy")) target.textContent = "Copied"
  }
})
