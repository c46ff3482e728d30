export const share = (part, whole) => `${((100 * part) / whole).toFixed(1)}% (${part}/${whole})`;

/** Like Map.groupBy, which Node 20 lacks. */
export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** Prints a column for each result, and a row for each of `measures`: a name and a function of a result. */
export function printTable(title, results, measures) {
  const rows = [
    [title, ...results.map(({ scanner }) => [scanner.name, scanner.version].filter(Boolean).join(' '))],
    ...Object.entries(measures).map(([name, measure]) => [name, ...results.map((result) => String(measure(result)))]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  console.log();
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('   ')
        .trimEnd(),
    );
}

export function printList(title, lines) {
  if (lines.length > 0) console.log(`\n${title}\n${lines.map((line) => `  ${line}`).join('\n')}`);
}
