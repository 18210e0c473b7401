#set page(paper: "a4", margin: (x: 2.4cm, y: 2.4cm), numbering: "1")
#set text(font: ("New Computer Modern", "Libertinus Serif"), size: 11pt, lang: "en", ligatures: false)
#set par(justify: true, spacing: 1.15em)
#show heading: set block(above: 1.6em, below: 0.9em)
#show heading.where(level: 1): set text(size: 13pt)
#show heading.where(level: 2): set text(size: 11pt)
#show raw: set text(size: 8.5pt)
#show raw.where(block: true): it => block(width: 100%, fill: luma(246), inset: 0.8em, it)
#show figure: set block(spacing: 1.8em)
#show figure.caption: set text(size: 10pt)
#show link: set text(fill: rgb("#1f5a96"))
#show math.equation.where(block: true): set align(left)
#show math.equation.where(block: true): set block(above: 0.7em, below: 0.7em)

#let colours = (
  proved: rgb("#1c7443"), definition: rgb("#1f5a96"), assumption: rgb("#8a5a00"),
  cited: rgb("#73409b"), approximation: rgb("#a8431a"), refuted: rgb("#b3261e"),
  undecided: rgb("#8a5a00"), result: rgb("#1f5a96"), note: luma(110),
)

#let headline(title, subtitle) = block(below: 1.6em, {
  set par(justify: false)
  text(size: 19pt, weight: "bold", title)
  if subtitle != [] { parbreak(); text(fill: luma(80), subtitle) }
})

// What cannot be broken is shrunk until it fits.
#let fitted(body) = layout(room => {
  let width = measure(body).width
  if width <= room.width { body } else {
    scale(room.width / width * 100%, reflow: true, box(width: width, body))
  }
})

#let reason(status, word, words) = {
  set text(size: 9pt, fill: luma(60))
  set par(justify: false, leading: 0.5em)
  if status == "proved" { text(fill: colours.proved, $checkmark$) + h(0.4em) }
  else if status != none { text(fill: colours.at(status), weight: "bold", word) + h(0.4em) }
  words
}

#let step(number, reason, beside: true, afresh: true, ..rows) = block(
  breakable: rows.pos().len() > 4, above: if afresh { 1.4em } else { 0.9em },
  grid(
    columns: (2em, 1fr, 31%), align: horizon, row-gutter: 0.6em, inset: (y: 0.1em),
    number,
    grid.cell(
      colspan: if beside and reason != none { 1 } else { 2 },
      stack(spacing: 0.8em, ..rows.pos().map(fitted)),
    ),
    ..if reason != none { (grid.cell(x: 2, inset: (left: 0.5em), reason),) },
  ),
)

#let callout(tone, title, body) = block(
  width: 100%, spacing: 1.4em, inset: (left: 1em, y: 0.5em),
  stroke: (left: 1.5pt + colours.at(tone)),
  { block(sticky: true, text(fill: colours.at(tone), weight: "bold", title)); body },
)

#let data(caption, sides, rows, ..cells) = {
  if caption != [] { block(sticky: true, text(size: 10pt, caption)) }
  let whole = table(
    columns: sides.len(), align: sides, stroke: none, inset: (x: 0.6em, y: 0.4em),
    table.hline(), ..cells, table.hline(),
  )
  set text(size: 10pt)
  set par(justify: false)
  block(breakable: rows > 16, spacing: 1.6em, if sides.len() > 5 and rows <= 40 { fitted(whole) } else { whole })
}
