import { render } from "preact";
import { App } from "./app.tsx";
import { Unshown } from "./components/unshown.tsx";
import { RequestError, report } from "./failures.ts";
import { takeToken } from "./requests.ts";

addEventListener("unhandledrejection", (event) => {
  report(event.reason);
  // A refusal by the server or the browser is no fault of the page's. Any other also belongs in the console.
  if (event.reason instanceof RequestError || event.reason instanceof DOMException) event.preventDefault();
});
// Pasting a new address into an open tab changes only what follows the #, and the server may have a newer page.
addEventListener("hashchange", ({ oldURL }) => {
  if (location.hash.startsWith("#token=")) void takeToken(new URL(oldURL).hash).then(() => location.reload());
});
void takeToken().then(() =>
  render(
    <>
      <App />
      <Unshown />
    </>,
    document.body,
  ),
);
