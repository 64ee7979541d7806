/** One study: its progress, and then its report. */

import { call, finished, get, isUnfinished, post } from "../api.js";
import {
  button,
  downloads,
  empty,
  failure,
  fill,
  guarded,
  h,
  link,
  menu,
  quiet,
  row,
  spread,
} from "../dom.js";

/** @param {import("../main.js").Route} route */
export async function studyPage({ id, signal, reload }) {
  const [study, path] = [await get(`/studies/${id}`), `v1/studies/${id}`];
  const back = `#/collections/${study.collection}/studies`;
  document.title = study.name;
  const remove = async () =>
    confirm("Delete this study?") &&
    call("DELETE", `/studies/${id}`).then(() => location.assign(back));
  const exports =
    study.result &&
    menu(
      "Export",
      h("a", { href: `${path}/report`, download: `${study.name}.html` }, "Report"),
      quiet("Tables"),
      downloads(`${path}/tables`, study.result.tables, ["csv", "xlsx", "parquet"]),
      quiet("Figures"),
      downloads(`${path}/figures`, study.result.figures, ["svg", "png"]),
    );
  const body = h("div");
  if (isUnfinished(study.job)) {
    const show = (job) =>
      fill(
        body,
        empty(
          h("progress", { value: job.progress }),
          h("p", {}, job.stage ?? job.state),
          button("Cancel", () => post(`/jobs/${job.id}/cancel`)),
        ),
      );
    guarded(() =>
      finished(study.job, show)
        .catch((error) => {
          if (error.status !== 409) throw error;
        })
        .then(() => signal.aborted || reload()),
    )();
  } else if (study.result) {
    fill(body, h("p"), h("iframe", { src: `${path}/report`, title: "Report" }));
  } else {
    fill(body, empty(failure(study.job.error ?? "It was cancelled.")));
  }
  return h(
    "div",
    { className: "sheet" },
    row(link(back, "← Studies"), spread(), exports, button("Delete", remove)),
    body,
  );
}
