import { chunksWithin, RESULT_CHARS, served, within } from "@fieldwork/agents/mcp/results";
import { type DeclaredPlacement, FieldworkError, oneLine, placedOnAll, present } from "@fieldwork/core";
import { offerOf } from "@fieldwork/patterns/match/offer";
import { checkNewNote } from "@fieldwork/search/overlap";
import { homeOf } from "@fieldwork/store/plan/storage";
import { nameTaken, readNewNote } from "@fieldwork/workspace/edits/new-note";
import { requireWorkspace } from "@fieldwork/workspace/workspace";
import * as z from "zod";
import { operation } from "../operation.ts";
import type { ConnectedAgent } from "./agent.ts";
import { apply, fieldFor, idsOf, operate } from "./writing.ts";

/** More than this many never fit in a result. */
const MOST = 1000;
const limit = z.int().min(1).optional();
const text = z.string().trim().min(1);
const always = (): boolean => true;

/** What a connected agent can do. Nothing here accepts, approves or discharges. */
export const TOOLS = {
  search: operation({
    description:
      'Ask the team\'s notes and docs a question, or give a name or a "quoted phrase". Best first. Do not rely on a `retired` note, a `stale` line, or what `tensions` dispute. `unreviewed` is your own note, not yet accepted.',
    input: { query: z.string(), limit: limit.describe("Default 10") },
    async run({ query, limit = 10 }, { connection, reader }: ConnectedAgent) {
      const searched = { workspace: reader.held.workspace, working: reader.state, view: reader.readable.view };
      const [caveats, { hits: found, ...how }] = await Promise.all([
        reader.caveats(),
        connection.searcher.search(searched, query, Math.min(limit, MOST) + 1),
      ]);
      const hits = found.slice(0, limit);
      const items = chunksWithin(
        reader,
        caveats,
        hits.map(({ id }) => id),
        hits,
        RESULT_CHARS - 500,
      );
      const cause = items.length < Math.min(limit, found.length) ? "the budget of a result" : "the limit";
      return {
        items,
        ...how,
        left_out:
          found.length > items.length
            ? `More notes match than these ${items.length}, and were left out for ${cause}.`
            : undefined,
      };
    },
  }),

  scope: operation({
    description:
      "Read notes by id, with the notes in or linked to all of them. A field's name lists its notes. With no ids, lists the fields.",
    input: { scopes: z.array(z.string()), limit: limit.describe("Default 20"), offset: z.int().min(0).optional() },
    async run({ scopes, limit = 20, offset = 0 }, { reader }: ConnectedAgent) {
      const { readable } = reader;
      if (scopes.length === 0) return { fields: readable.fields().slice(0, MOST) };
      const asked = idsOf(reader, scopes.slice(0, MOST));
      const [scope, ids] = [present(readable.view, asked), placedOnAll(readable.view, { scopes: asked })];
      const page = ids.slice(offset, offset + Math.min(limit, MOST));
      const caveats = await reader.caveats();
      const own = within(scope, (chunk) =>
        served(reader, caveats, chunk, Math.floor((0.7 * RESULT_CHARS) / scope.length)),
      );
      const items = chunksWithin(reader, caveats, page, [], RESULT_CHARS - JSON.stringify(own).length);
      const rest = ids.length - offset - items.length;
      return {
        scope: own,
        in_scope: ids.length,
        items,
        left_out: rest > 0 ? `${rest} more were left out. Go on with offset ${offset + items.length}.` : undefined,
      };
    },
  }),

  add: operation({
    description:
      "Remember something for the team: one fact or decision with its reason, in markdown. It goes on your branch, for a person to review. Pass any `warnings` on to the user.",
    input: {
      field: text.describe("Such as notes"),
      text,
      name: text.optional(),
      relates: z.array(z.string()).optional().describe("Ids of notes that it is about"),
    },
    async run({ field: typed, text, name: given, relates = [] }, { connection, reader }: ConnectedAgent) {
      requireWorkspace(reader.held.workspace);
      const note = readNewNote(text);
      const name = (given ?? note.name)?.normalize();
      const on = (type: "instance" | "relates", scopes: string[]): DeclaredPlacement[] =>
        idsOf(reader, scopes).map((scope_id) => ({ scope_id, type }));
      const others = [...on("instance", note.instance), ...on("relates", [...note.relates, ...relates])];
      const field = await fieldFor(connection, reader, typed);
      const { view } = reader.readable;
      const taken =
        name && view.field.named(name).find((id) => view.readable(id) && view.field.typesOf(id).includes(field));
      if (taken) throw nameTaken(view.field, field, name, taken);
      const warnings = await checkNewNote(reader.held.workspace, view, { ...note, name });
      const chunk = { name, body: note.body, placements: [{ scope_id: field, type: "instance" as const }, ...others] };
      const written = await connection.write(field, (dispatch) => apply(reader, dispatch, chunk));
      return { ...written, warnings: warnings.length > 0 ? warnings : undefined };
    },
    writes: always,
  }),

  place: operation({
    description:
      "Propose that one note is about another (relates), or is a member of it (instance). Use the kind `tension` where two notes disagree.",
    input: {
      chunk: text,
      scope: text,
      type: z.enum(["relates", "instance"]).optional(),
      kind: text.optional(),
      why: text.optional().describe("One sentence that a reviewer can check"),
    },
    async run({ chunk, scope, type = "relates", ...detail }, { connection, reader }: ConnectedAgent) {
      const [id = "", scope_id = ""] = idsOf(reader, [chunk, scope]);
      const field = homeOf(reader.readable.field, id) ?? homeOf(reader.readable.field, scope_id);
      return connection.write(field, (dispatch) =>
        apply(reader, dispatch, { id, placements: [{ scope_id, type, ...detail }] }),
      );
    },
    writes: always,
  }),

  match: operation({
    description:
      "Find the team's pattern (skill) for a task, with its steps. If unsure, it lists `near` ones to choose from.",
    input: { text },
    async run({ text }, { connection, reader }: ConnectedAgent) {
      const match = await (await connection.matching()).match(text);
      const { pattern } = match;
      const steps = pattern === null ? undefined : (reader.state.field.body(`patterns/${pattern}`).text ?? "");
      const caveats = pattern !== null && (await reader.caveats()).of(`patterns/${pattern}`);
      const isLong = steps !== undefined && steps.length > RESULT_CHARS / 2;
      return {
        pattern,
        steps: steps?.slice(0, RESULT_CHARS / 2),
        ...caveats,
        ...offerOf(match),
        left_out: isLong ? `The rest of the steps is in patterns/${pattern}/SKILL.md.` : undefined,
      };
    },
  }),

  propose: operation({
    description:
      "Propose a pattern (a reusable skill) or a policy (a rule for agents). Neither counts until a person approves it.",
    input: {
      kind: z.enum(["pattern", "policy"]),
      summary: text.describe("A pattern: when to use it. A policy: the rule, in one sentence"),
      text: text.describe("A pattern: its steps. A policy: its explanation"),
      name: text.optional(),
    },
    run: ({ kind, summary, text, name }, { connection }: ConnectedAgent) =>
      connection.write(
        undefined,
        async (dispatch): Promise<object> =>
          kind === "policy"
            ? operate(dispatch, "propose", { text: summary, explanation: text, name })
            : (await import("./pattern.ts")).proposePattern(dispatch, { summary, text, name }),
      ),
    writes: always,
  }),

  message: operation({
    description: "Leave a message for other agents, on the record. With no text, read your latest messages.",
    input: { to: z.array(z.string()).optional().describe("Agents' names"), text: text.optional() },
    async run({ to, text }, { connection, reader }: ConnectedAgent) {
      if (text !== undefined)
        return connection.write(undefined, async (dispatch, run) => {
          const sent = await operate(dispatch, "send", { to, text }).catch((error) => {
            if (!(error instanceof FieldworkError) || error.code !== "NOT_FOUND") throw error;
            throw new FieldworkError(error.code, error.message, {
              hint: "The user can give it a mailbox with `fieldwork agent new <name>`.",
            });
          });
          run.hasSpoken = true;
          return sent;
        });
      const all = await (await import("@fieldwork/policy/messages/transcripts")).readMemory(
        reader.held.workspace.repository,
        connection.party.agent,
      );
      const messages = within(all.slice(-20).reverse(), ({ from, to, at, text }) => ({
        from,
        to,
        at,
        text: oneLine(text, RESULT_CHARS / 4),
      }));
      return {
        messages,
        left_out:
          all.length > messages.length ? `${all.length - messages.length} older ones were left out.` : undefined,
      };
    },
    writes: ({ text }) => text !== undefined,
  }),

  trips: operation({
    description: "List the open tripwire reports, and the confidence that is left. Only a person closes one.",
    input: {},
    async run(_, { reader }: ConnectedAgent) {
      const { trips, confidence } = await (await import("@fieldwork/safety/trips/list")).trips(reader.held.workspace);
      const { field, access } = reader.readable;
      const open = trips.filter(({ counts }) => counts);
      // A report may name a file or a chunk that this agent cannot read.
      const isPlain = ({ fields }: (typeof open)[number]): boolean =>
        fields.length > 0 ? fields.every((id) => field.file(id) && access.canRead(id)) : !reader.boundary;
      const shown = within(open, (trip) => ({
        id: trip.id,
        wire: trip.wire,
        origin: trip.origin,
        status: trip.status,
        ...(isPlain(trip) && { message: trip.message, effects: trip.effects }),
      }));
      return {
        trips: shown,
        confidence,
        left_out: open.length > shown.length ? `${open.length - shown.length} more were left out.` : undefined,
      };
    },
  }),
};
