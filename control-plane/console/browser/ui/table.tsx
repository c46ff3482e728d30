import type { ComponentChildren, VNode } from 'preact';
import type { Paged } from '../api/hooks.ts';
import { Loaded } from './states.tsx';

/** A cell's content by its column's heading. The heading `Actions` is for buttons, and is not shown. */
export type Columns<Item> = Record<string, (row: Item) => ComponentChildren>;

interface TableProps<Item> {
  /** For screen readers. */
  label: string;
  columns: Columns<Item>;
  /** An `<Empty>`. */
  empty?: ComponentChildren;
}

function keyOf(row: unknown, index: number): unknown {
  return (row as { id?: unknown }).id ?? index;
}

/** On a narrow screen each row becomes a card. */
export function Table<Item>({ label, columns, rows, empty }: TableProps<Item> & { rows: Item[] }): VNode {
  if (!rows.length) return <>{empty}</>;
  return (
    <div class="table" role="group" aria-label={label} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {Object.keys(columns).map((heading) => (
              <th scope="col">{heading === 'Actions' ? <span class="unseen">{heading}</span> : heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf(row, index)}>
              {Object.entries(columns).map(([heading, cell]) => (
                <td data-label={heading}>
                  <div class={heading === 'Actions' ? 'actions' : undefined}>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** `list` comes from `usePaged`. */
export function PagedTable<Item>({ list, ...table }: TableProps<Item> & { list: Paged<Item> }): VNode {
  return (
    <>
      <Loaded from={list}>{(rows) => <Table {...table} rows={rows} />}</Loaded>
      {(list.previous ?? list.next) && (
        <div class="actions pager">
          <button type="button" disabled={!list.previous} onClick={list.previous}>
            Previous
          </button>
          <button type="button" disabled={!list.next} onClick={list.next}>
            Next
          </button>
        </div>
      )}
    </>
  );
}
