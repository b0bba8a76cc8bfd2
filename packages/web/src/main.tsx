import { render } from "preact";
import { App } from "./app.tsx";
import { takeToken } from "./requests.ts";

// Pasting a new address into an open tab changes only what follows the #, which loads nothing by itself.
addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
void takeToken().then(() => render(<App />, document.body));
