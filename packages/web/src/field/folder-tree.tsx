import type { ChunkNode } from "@fieldwork/canvas/graph-nodes";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { counted } from "../format.ts";
import { type ChunkTypes, colourOf } from "../graph/model.ts";
import { navigate } from "../route.ts";
import { type Folder, type Folders, folderName, TOP, trailOf } from "./folders.ts";
import { chunkLink, folderLink } from "./links.ts";
import { MOST_NODES } from "./pictures.ts";

interface Props {
  folders: Folders;
  chunkTypes: ChunkTypes;
  /** The folder on show. */
  current: string;
  chosen: string | undefined;
}

/** A folder, a note, or else the line that stands for the rest of a long folder. */
interface Row {
  key: string;
  level: number;
  parent: Folder;
  folder?: Folder;
  note?: ChunkNode;
}

const PAGE = 100;

/** Follows the ARIA tree pattern: it is one stop for Tab, the arrows move and unfold, and Enter opens. */
export function FolderTree({ folders, chunkTypes, current, chosen }: Props): JSX.Element {
  const tree = useRef<HTMLDivElement>(null);
  const [unfolded, setUnfolded] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [limits, setLimits] = useState<ReadonlyMap<string, number>>(new Map());
  const [focused, setFocused] = useState<string>();
  const isOpen = ({ id }: Folder): boolean => unfolded.get(id) ?? folders.top.count <= MOST_NODES;
  const unfold = (ids: string[], to: boolean): void =>
    setUnfolded((old) => new Map([...old, ...ids.map((id) => [id, to] as const)]));
  useLayoutEffect(() => unfold(trailOf(current), true), [current, chosen]);

  const rowsOf = (parent: Folder, level: number): Row[] => {
    const notes = parent.notes.filter(({ id }, at) => at < (limits.get(parent.id) ?? PAGE) || id === chosen);
    return [
      ...parent.folders.flatMap((folder) => [
        { key: `folder ${folder.id}`, level, parent, folder },
        ...(isOpen(folder) ? rowsOf(folder, level + 1) : []),
      ]),
      ...notes.map((note) => ({ key: `note ${note.id}`, level, parent, note })),
      ...(notes.length < parent.notes.length ? [{ key: `more ${parent.id}`, level, parent }] : []),
    ];
  };
  const rows = rowsOf(folders.top, 1);
  const rowAt = (key: string | undefined): Row | undefined => rows.find((row) => row.key === key);
  const selected = rowAt(chosen === undefined ? `folder ${current}` : `note ${chosen}`);
  const stop = rowAt(focused) ?? selected ?? rows[0];
  const elementOf = (row: Row | undefined): HTMLElement | undefined =>
    row && tree.current?.querySelectorAll<HTMLElement>("[role=treeitem]")[rows.indexOf(row)];
  useLayoutEffect(() => elementOf(selected)?.scrollIntoView({ block: "nearest" }), [selected?.key]);

  const activate = (row: Row): void => {
    const { folder, note, parent } = row;
    if (note) navigate(chunkLink(note.id));
    else if (folder) {
      unfold([folder.id], row !== selected || !isOpen(folder));
      navigate(folderLink(folder.id));
    } else {
      setLimits(new Map(limits).set(parent.id, (limits.get(parent.id) ?? PAGE) + 4 * PAGE));
      elementOf(rows[rows.indexOf(row) - 1])?.focus();
    }
  };
  const onKey = (event: KeyboardEvent, row: Row, at: number): void => {
    const { folder, parent } = row;
    const focus = (to: Row | undefined): void => elementOf(to)?.focus();
    const action = new Map(
      Object.entries({
        ArrowDown: () => focus(rows[at + 1]),
        ArrowUp: () => focus(rows[at - 1]),
        ArrowRight: () => folder && (isOpen(folder) ? focus(rows[at + 1]) : unfold([folder.id], true)),
        ArrowLeft: () => (folder && isOpen(folder) ? unfold([folder.id], false) : focus(rowAt(`folder ${parent.id}`))),
        Home: () => focus(rows[0]),
        End: () => focus(rows.at(-1)),
        Enter: () => activate(row),
      }),
    ).get(event.key);
    if (!action || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
  };
  return (
    <section>
      <h2>
        <a href={folderLink(TOP)}>Folders</a>
      </h2>
      <div ref={tree} class="tree" role="tree" aria-label="Folders">
        {rows.map((row, at) => {
          const { key, level, folder, note, parent } = row;
          const toggle = (event: MouseEvent): void => {
            event.stopPropagation();
            if (folder) unfold([folder.id], !isOpen(folder));
          };
          return (
            <div
              key={key}
              role="treeitem"
              aria-level={level}
              aria-expanded={folder && isOpen(folder)}
              aria-selected={row === selected}
              tabIndex={row === stop ? 0 : -1}
              title={note ? `${note.title}\n${note.id}` : folder?.id}
              style={{ "--level": level - 1 }}
              onFocus={() => setFocused(key)}
              onClick={() => activate(row)}
              onKeyDown={(event) => onKey(event, row, at)}
            >
              {folder ? (
                <>
                  <i class="twist" aria-hidden="true" onClick={toggle} />
                  <span>{folderName(folder.id)}</span>
                  <Tense count={folder.tense} /> <small>{folder.count.toLocaleString("en")}</small>
                </>
              ) : note ? (
                <>
                  <i class={note.proposed ? "dot hollow" : "dot"} style={{ color: colourOf(chunkTypes, note.id) }} />
                  <span>{note.title}</span>
                  <Tense count={Number(folders.tense.has(note.id))} />
                </>
              ) : (
                <span class="faint">Show more of {counted(parent.notes.length, "note")}</span>
              )}
            </div>
          );
        })}
      </div>
    </section>
  );
}

function Tense({ count }: { count: number }): JSX.Element | null {
  if (count === 0) return null;
  const meaning = `${counted(count, "note")} with a conflict or a marked stale line`;
  return <i class="alert" role="img" title={meaning} aria-label={meaning} />;
}
