import { countOf, type FileEdit, nameOf } from "@fieldwork/core/diff/file-edit";
import { type Hunk, headerOf } from "@fieldwork/core/diff/hunks";
import type { JSX } from "preact";
import { DiffLine } from "./line-change.tsx";

/** `isBare` leaves out the line numbers, for a text that is not a whole file. */
export function Hunks({ hunks, isBare }: { hunks: readonly Hunk[]; isBare?: boolean }): JSX.Element {
  return (
    <>
      {hunks.map((hunk, at) => (
        <div key={at} class="hunk">
          <p class="hunk-header">{isBare ? (hunk.heading ?? "…") : headerOf(hunk)}</p>
          {hunk.lines.map((line, row) => (
            <DiffLine key={row} {...line} isNumbered={!isBare} />
          ))}
        </div>
      ))}
    </>
  );
}

function File({ file }: { file: FileEdit }): JSX.Element {
  const { status, added, removed, notes, hunks, omitted } = file;
  return (
    <div class="file-edit">
      <p class="file-name">
        <span class="tag">{status}</span> <strong>{nameOf(file)}</strong>{" "}
        {added + removed > 0 && <small>{`+${added} −${removed}`}</small>}
      </p>
      {notes.map((note) => (
        <p key={note} class="file-note">
          {note}
        </p>
      ))}
      {omitted && (
        <p class="file-note warning">
          {omitted.what} See <code>{omitted.command}</code>
        </p>
      )}
      <Hunks hunks={hunks} />
    </div>
  );
}

export function FileEdits({ files }: { files: readonly FileEdit[] }): JSX.Element {
  return (
    <div class="file-edits">
      <small>{countOf(files)}</small>
      {files.map((file) => (
        <File key={file.path} file={file} />
      ))}
    </div>
  );
}
