// Search and sort for each table of patterns.
for (const section of document.querySelectorAll(".patterns")) {
  const body = section.querySelector("tbody");
  const search = section.querySelector("input");
  const rows = [...body.rows];
  const headers = [...section.querySelectorAll("th")];

  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const cells = [...row.cells].filter((cell) => !cell.dataset.value);
      const text = cells.map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    section.querySelector("output").textContent = `${shown} of ${rows.length}`;
  };
  search.addEventListener("input", filter);
  filter();

  headers.forEach((header, column) => header.addEventListener("click", () => {
    const numeric = header.classList.contains("number");
    const sign = header.ariaSort ? (header.ariaSort === "ascending" ? -1 : 1) : numeric ? -1 : 1;
    const compare = (a, b) => {
      if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent; // Blanks go last.
      const order = numeric ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
      return sign * order || 0;
    };
    for (const each of headers) each.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    body.append(...rows.sort((a, b) => compare(a.cells[column], b.cells[column])));
  }));
}
