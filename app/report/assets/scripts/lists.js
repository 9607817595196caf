// Tables that scroll inside the page.

/** The list scrolls, and the page stays where it is. */
export function keepInSight(row) {
  const list = row.closest(".scroll");
  const [inner, outer] = [row.getBoundingClientRect(), list.getBoundingClientRect()];
  const header = list.querySelector("thead").offsetHeight;
  list.scrollTop += Math.min(inner.top - outer.top - header, 0) + Math.max(inner.bottom - outer.bottom + 2, 0);
}
