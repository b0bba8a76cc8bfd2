import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Dialog } from "./components/dialog.tsx";
import { Empty, Failure } from "./components/notices.tsx";
import { isWaiting } from "./components/run-list.tsx";
import { FieldView } from "./field/field.tsx";
import { FindingsView } from "./findings/findings.tsx";
import { HealthView } from "./health/health.tsx";
import { useKeys, useRead } from "./hooks.ts";
import { LiveView } from "./live/live.tsx";
import { type ConnectionState, connect } from "./requests.ts";
import { ReviewView } from "./review/review.tsx";
import { linkTo, navigate, useRoute, VIEWS, type ViewName } from "./route.ts";
import { type Theme, useTheme } from "./theme.ts";

const NAMES: Record<ViewName, string> = {
  findings: "Findings",
  field: "Field",
  live: "Live",
  review: "Review",
  health: "Health",
};
const COMPONENTS = { findings: FindingsView, field: FieldView, live: LiveView, review: ReviewView, health: HealthView };

const KEYS: [keys: string, does: string][] = [
  ["1 2 3 4 5", "Findings, Review, Field, Live, Health"],
  ["t", "Light or dark"],
  ["j k", "Next, previous"],
  ["y", "Findings: commit the change on show. Each verb names its own key"],
  ["n u", "Findings: not now, undo"],
  ["J K", "Findings: next file, previous file"],
  ["/", "Field: search"],
  ["[ ]", "Field: earlier, later"],
  ["f", "Field: fold or unfold every whole"],
  ["↑ ↓ ← →", "Field: move among the folders, and unfold them"],
  ["i", "Live: add a thought"],
  ["y n s", "Review: keep, drop, settle"],
  ["a r", "Review: accept, reject"],
  ["Esc", "Close, or leave a text box"],
];

export function App(): JSX.Element {
  const [connection, setConnection] = useState<ConnectionState>("connecting");
  const [theme, toggleTheme] = useTheme();
  useLayoutEffect(() => void connect(setConnection), []);
  if (connection === "connecting") return <main aria-busy="true" />;
  if (connection === "locked")
    return (
      <main>
        <Empty title="This page is locked" commands={["fieldwork ui"]}>
          The server has a new address each time that it starts. Open the one that this command printed last, in any
          tab. This page then carries on where it was, with what you had typed.
        </Empty>
      </main>
    );
  return <Canvas isLost={connection === "lost"} theme={theme} toggleTheme={toggleTheme} />;
}

function Canvas({ isLost, theme, toggleTheme }: { isLost: boolean; theme: Theme; toggleTheme(): void }): JSX.Element {
  const { view, query } = useRoute();
  const { data: overview } = useRead("overview", {}, ["refs"]);
  const { data: runs, error } = useRead("runs", {}, ["refs", "live"]);
  const [isHelping, setHelping] = useState(false);
  const [copied, setCopied] = useState("");
  useKeys({
    ...Object.fromEntries(VIEWS.map((each, at) => [at + 1, () => navigate(linkTo(each))])),
    t: toggleTheme,
    "?": () => setHelping(true),
  });
  document.title = [NAMES[view], overview?.name, "Fieldwork"].filter(Boolean).join(" · ");
  const badges: Partial<Record<ViewName, number>> = {
    live: runs?.filter(({ outcome }) => outcome === "running").length,
    review: runs?.filter(isWaiting).length,
    health: overview?.trips,
  };
  const View = COMPONENTS[view];
  const copy = (): Promise<void> => navigator.clipboard.writeText(location.href).then(() => setCopied(location.href));
  return (
    <>
      <header class="top">
        <a class="brand" href={linkTo("findings")}>
          <img src="icon.svg" alt="" width="22" height="22" />
          Fieldwork
        </a>
        <span class="place">
          {overview?.name} <span class="tag">{overview && (overview.branch || "detached")}</span>
        </span>
        <nav aria-label="Views">
          {VIEWS.map((each) => (
            <a key={each} href={linkTo(each)} aria-current={each === view ? "page" : undefined}>
              {NAMES[each]}
              {!!badges[each] && <span class={`badge ${each}`}>{badges[each]}</span>}
            </a>
          ))}
        </nav>
        <div class="tools">
          <button type="button" class="quiet" onClick={copy}>
            {copied === location.href ? "Copied" : "Copy link"}
          </button>
          <button type="button" class="quiet" onClick={toggleTheme}>
            {theme === "dark" ? "Light" : "Dark"}
          </button>
          <button type="button" class="quiet" onClick={() => setHelping(true)}>
            Keys
          </button>
        </div>
      </header>
      {(isLost || overview?.fault) && (
        <p class="outage" role="alert">
          {isLost ? "The server has stopped. Start it again with fieldwork ui." : `Out of date: ${overview?.fault}`}
        </p>
      )}
      {!runs ? (
        <main>
          <Failure error={error} />
        </main>
      ) : (
        <View query={query} runs={runs} />
      )}
      {isHelping && (
        <Dialog title="Keys" onClose={() => setHelping(false)}>
          <dl class="keys">
            {KEYS.map(([keys, does]) => (
              <div key={keys}>
                <dt>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dt>
                <dd>{does}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}
