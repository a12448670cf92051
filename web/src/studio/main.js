// The workbench: its frame, and the way from page to page.
import { div, el, fill } from "../base/dom.js";
import { field, menu } from "../base/widgets.js";
import { problem } from "./form.js";
import { checkPage } from "./pages/check.js";
import { dataPage } from "./pages/data.js";
import { explorePage } from "./pages/explore.js";
import { improvePage } from "./pages/improve.js";
import { trainPage } from "./pages/train.js";
import { usePage } from "./pages/use.js";
import { Failure, enter } from "./server.js";
import {
  describe,
  listFiles,
  loadSession,
  memory,
  models,
  remember,
  session,
  stem,
} from "./state.js";
import { resumeTasks } from "./task.js";
import { fitTask } from "./training.js";

/** @typedef {{ title: string, lead: string, plain?: () => Child, withModel?: (path: string, model: Model) => Child }} Step */

/** @type {Step[]} */
const STEPS = [
  { title: "Data", lead: "Open a table, and say what to predict.", plain: dataPage },
  { title: "Train", lead: "Fit a model to the table.", plain: trainPage },
  { title: "Check", lead: "See how far the model can be trusted.", withModel: checkPage },
  { title: "Explore", lead: "See how the prediction follows the inputs.", withModel: explorePage },
  { title: "Use", lead: "Predict new cases, map them, or ask what if.", withModel: usePage },
  { title: "Improve", lead: "Label the cases that teach the most.", withModel: improvePage },
];

const hashOf = (/** @type {Step} */ { title }) => `#${title.toLowerCase()}`;
const currentStep = () => STEPS.find((step) => hashOf(step) === location.hash) ?? STEPS[0];

const links = STEPS.map((step) => el("a", { href: hashOf(step) }, step.title));
const heading = el("h1", { tabindex: -1 });
const lead = el("p", { class: "lead" });
const chooser = div("controls");
const content = div("stack");
let visits = 0;

function showChooser() {
  const choose = (/** @type {string} */ path) => {
    memory.model = path;
    remember();
    showStep();
  };
  const choices = models().map((path) => [path, path.includes("/") ? path : stem(path)]);
  fill(
    chooser,
    currentStep().withModel && memory.model && field("Model", menu(choices, memory.model, choose)),
  );
}

/** @param {Step} step */
async function contentOf({ plain, withModel }) {
  await listFiles();
  const path = (memory.model ??= models()[0]);
  if (!withModel) return plain;
  if (!path) {
    const train = el("a", { href: "#train", class: "button primary" }, "Train a model");
    return () => div("card empty", el("h2", {}, "There is no model yet"), train);
  }
  const model = await describe(path);
  return () => withModel(path, model);
}

async function showStep() {
  const [step, visit] = [currentStep(), ++visits];
  const make = await contentOf(step).catch((error) => () => problem(error));
  if (visit !== visits) return;
  document.title = `${step.title} · Netling`;
  heading.textContent = step.title;
  lead.textContent = step.lead;
  links.forEach((link, at) =>
    link.setAttribute("aria-current", STEPS[at] === step ? "page" : "false"),
  );
  showChooser();
  fill(content, make?.());
}

async function start() {
  await enter();
  await loadSession();
  const folder = session.folder.split("/").at(-1) ?? "";
  document.body.append(
    el(
      "header",
      { class: "side" },
      div("brand", "Netling"),
      el("nav", { "aria-label": "Steps" }, links),
      el("p", { class: "hint", title: session.folder }, "Working in ", el("strong", {}, folder)),
    ),
    el("main", {}, div("title", div("", heading, lead), chooser), content),
  );
  fitTask.watch(links[1], () => links[1].classList.toggle("busy", fitTask.running));
  resumeTasks();
  addEventListener("hashchange", async () => {
    await showStep();
    scrollTo(0, 0);
    heading.focus();
  });
  addEventListener("netling-refresh", showStep);
  // A file that misses its place must not take the page away.
  for (const type of ["dragover", "drop"])
    addEventListener(type, (event) => event.preventDefault());
  await showStep();
}

start().catch((error) => {
  const isShutOut = error instanceof Failure && error.status === 401;
  const advice = "Open the whole address that netling studio printed, with its token.";
  document.body.append(
    el("main", {}, el("h1", {}, "Netling"), problem(isShutOut ? advice : error)),
  );
  addEventListener("hashchange", () => location.reload());
});
