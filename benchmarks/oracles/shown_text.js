// Run in a page: returns the paragraphs that the browser shows, and the cells of each table of data.
() => {
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  const laysOutPage = (table) => table.querySelector("table") || table.rows.length < 2;
  const found = [...document.querySelectorAll("table")].filter((each) => isShown(each) && !laysOutPage(each));
  const tables = found.map((table) => {
    const grid = [...table.rows].map(() => []);
    [...table.rows].forEach((row, top) => {
      for (const cell of [...row.cells].filter(isShown)) {
        let left = 0;
        while (grid[top][left] !== undefined) left++;
        for (const covered of grid.slice(top, top + (cell.rowSpan || grid.length))) {
          for (let column = left; column < left + cell.colSpan; column++) covered[column] = cell.innerText;
        }
      }
    });
    return grid.map((row) => Array.from(row, (text) => text ?? ""));
  });
  return { texts: document.body.innerText.split(/[\n\t]/), tables };
}
