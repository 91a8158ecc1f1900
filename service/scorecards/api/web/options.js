// How the page shows each option. One that is not here gets its name and the API's description.
//
// choices  What it may be: a list, {value: label}, or a function of the form's facts.
// blank    What to call no choice.
// shape    The `pattern` that each entry must have, and what that `is`.
// fewest   How many entries it takes.
// with     It is the page's own, and stands wherever the API has that option.
// of       It holds a word for each column of that option, once that has the `fewest`.
// read     Reads those words from the columns' names.

import { classOf, levelOf } from "./guess.js";

const CHECK = {
  pattern: /\S\s*[<>]=?\s*[-+]?[\d.]+(e[-+]?\d+)?$/i,
  is: "a check: a metric, then <, <=, > or >=, then a number, as in recall >= 0.8",
};
const LEVEL = { pattern: /^0?\.\d*[1-9]\d*$/, is: "a level between 0 and 1, such as 0.9" };
const TAG = { pattern: /=/, is: "a name, = and a text, as in model=churn" };

const column = (label, hint) => ({ label, hint, choices: (form) => form.names, blank: "None" });
const section = (label, hint) => ({ label, hint, with: "include", schema: { type: "boolean" } });
const probabilities = (label, hint) => {
  return { label, hint, many: true, all: true, choices: (form) => form.numbersOrLists };
};
const classes = (of, label) => ({ label, of, with: of, read: classOf, fewest: 2 });
const quantiles = (label, hint) => ({ label, hint, many: true, choices: (form) => form.numbers });
const levels = (of, label) => ({ label, of, with: of, read: levelOf, fewest: 1, shape: LEVEL });
const named = (metrics) => metrics.map(({ name }) => name);
const ranks = ({ better, interval }) => ["higher", "lower"].includes(better) && interval;
const countsLabels = ({ interval }) => ["wilson", "resampled_cells"].includes(interval);

export const OPTIONS = {
  table: { label: "File" },
  actual: { ...column("Actual", "The truth."), choices: (form) => form.truths },
  target: column("Target", "What is to be explained: classes or numbers."),
  predicted: column("Predicted", "The model's prediction."),
  score: column("Score", "Higher means more likely."),
  probabilities: probabilities("Probabilities", "A column for each class, or one of lists."),
  probabilities_classes: classes("probabilities", "Class of each column"),
  quantiles: quantiles("Quantiles", "A column for each level. The median stands in for Predicted."),
  quantiles_levels: levels("quantiles", "Level of each column"),
  query: column("Query", "The search or the user that each item was ranked for."),
  k: { label: "Top k", hint: "How many items count as the top: 10 by default." },
  separator: {
    label: "Separator",
    hint: "What stands between labels: a comma by default.",
    verbatim: true,
  },
  value: column("Value", "Numbers, or pass and fail."),
  better: { label: "Better is", hint: "", choices: { "": "Higher", lower: "Lower" } },
  positive_label: {
    label: "Positive label",
    hint: "The class to detect. By default 1, true or yes.",
    choices: (form) => form.classes,
  },
  score_is: {
    label: "Score is the chance of",
    hint: "",
    choices: { "": "The positive label", predicted: "The predicted label" },
  },
  labels: { label: "Labels", hint: "Every class, in order, one on each line." },
  output: {
    label: "The models give",
    with: "rank_by",
    choices: {
      "": "Scores",
      predicted: "Labels or numbers",
      probabilities: "Probabilities",
      quantiles: "Quantiles",
      value: "Values to average",
    },
  },
  rank_by: { label: "Rank by", hint: "", choices: (form) => named(form.rankings.filter(ranks)) },

  baseline_predicted: column("Baseline predicted", "The other model's prediction."),
  baseline_score: column("Baseline score", "The other model's score."),
  baseline_probabilities: probabilities("Baseline probabilities", "The other model's columns."),
  baseline_probabilities_classes: classes(
    "baseline_probabilities",
    "Class of each baseline column",
  ),
  baseline_quantiles: quantiles("Baseline quantiles", "The other model's, of the same levels."),
  baseline_quantiles_levels: levels("baseline_quantiles", "Level of each baseline column"),
  baseline_value: column("Baseline value", "The other model's value."),
  baseline_threshold: { label: "Baseline threshold", hint: "If it differs from the model's." },

  require: { label: "Checks", shape: CHECK, hint: "One on each line. All must pass." },
  min_segment_rows: { label: "Smallest segment", hint: "Checks skip those of fewer rows: 30." },
  threshold: {
    label: "Threshold",
    hint: "A score this high or higher is positive. 0.5 by default.",
  },
  optimize: {
    label: "Choose it for the best",
    hint: "",
    blank: "None",
    choices: (form) => named(form.metrics().filter(ranks).filter(countsLabels)),
  },
  subject_to: {
    label: "Subject to",
    shape: CHECK,
    hint: "One check on each line, as in precision.low >= 0.9.",
  },
  cost_fp: { label: "Cost of a false positive", hint: "" },
  cost_fn: { label: "Cost of a false negative", hint: "With both, the result has a cost." },

  by: column("Segment by", "Each value is scored on its own."),
  crossed: { label: "Also score their combinations", with: "by", schema: { type: "boolean" } },
  gaps: section("Show the gaps between segments"),
  weak_spots: section("Search for weak spots"),
  weak_spot_metric: {
    label: "Weak in",
    hint: "",
    choices: (form, { schema }) => schema.enum.filter((each) => form.canBeWeakIn(each)),
  },
  features: {
    label: "Columns to search",
    hint: "If none is ticked, all that play no other role.",
    choices: (form) => form.features,
    all: true,
  },
  exclude: { label: "Exclude", hint: "", choices: (form) => form.features },
  categorical: {
    label: "Treat as categories",
    hint: "Numbers that are codes, such as a shop's, to take value by value.",
    choices: (form) => form.numbers,
  },

  time: column("Time", "When each row happened."),
  window: {
    label: "Window",
    hint: "Such as 15m, 1h, 1d, 1w or 1mo.",
    suggest: ["1d", "1w", "1mo"],
  },
  timezone: {
    label: "Time zone",
    hint: "Where windows are cut, and times with no offset are read. UTC by default.",
    suggest: Intl.supportedValuesOf("timeZone"),
  },
  reference: { label: "Reference", hint: "Earlier rows, or what was saved of them." },
  cluster: column("Cluster", "Rows with the same value, such as one patient's, may be alike."),
  serial: { label: "Neighbours in time may be alike", hint: "" },
  actual_table: { label: "File with the truth", hint: "Then choose its column as Actual." },
  id: { label: "Match rows by", hint: "", choices: (form) => form.keys },
  weight: column("Weight", "Sampling weights. 0 deletes the row."),
  count: column("Count", "How many times each row occurred."),
  missing: {
    label: "Incomplete rows",
    hint: "",
    choices: { "": "Refuse the file", drop: "Leave them out" },
  },
  unjudged: {
    label: "An item with no relevance",
    hint: "",
    choices: { "": "Makes its query incomplete", irrelevant: "Is irrelevant" },
  },
  missing_values: { label: "Also means missing", hint: "One on each line, such as ? or -999." },

  bins: { label: "Bins", hint: "The most for each feature, from 2 to 20." },
  monotonic: { label: "Evidence must only rise or only fall", hint: "" },
  min_bin_share: { label: "Smallest bin", hint: "As a share of the rows: 0.05 by default." },
  max_depth: { label: "Greatest depth", hint: "6 by default, and 0 for no limit." },
  min_samples_leaf: { label: "Fewest rows in a branch", hint: "" },
  min_samples_split: { label: "Fewest rows to split", hint: "" },
  min_gain: { label: "Least gain" },
  ccp_alpha: { label: "Pruning", hint: "A strength, or cv to choose one.", suggest: ["cv"] },
  folds: { label: "Folds", hint: "Cross-validate with so many, such as 5." },
  task: {
    label: "Read the target as",
    hint: "",
    choices: { "": "Default", classification: "Classes", regression: "Numbers" },
  },
  criterion: { label: "Criterion", hint: "", choices: (form) => form.criteria },
  branching: {
    label: "Branches",
    hint: "",
    choices: { "": "One for each category", binary: "The best two groups" },
  },
  tree: { label: "Tree", hint: "The JSON that growing a tree gave." },
  keep: { ...column("Keep", "Columns to copy beside the predictions."), all: true },
  summaries: { label: "Summaries", hint: "The JSON of scorecards that were saved with a summary." },

  title: { label: "Title", hint: "" },
  tags: {
    label: "Tags",
    shape: TAG,
    hint: "What was scored, one on each line, as in model=churn.",
  },
  tweedie_power: { label: "Tweedie power", hint: "Adds the deviance: 1 for counts, 2 for gamma." },
  min_psi: { label: "Least PSI", hint: "A smaller shift is not drift: 0.1 by default." },
  beta: { label: "Beta", hint: "Adds an F-score in which recall counts so many times precision." },
  top_k: { label: "Top k", hint: "Adds the accuracy of the so many likeliest classes." },
  metrics: {
    label: "Metrics",
    hint: "If none is ticked, the usual ones.",
    choices: (form) => named(form.metrics()),
  },
  confidence: { label: "Confidence", hint: "0.95 by default." },
  resamples: { label: "Resamples", hint: "Bootstrap the metrics that have no other interval." },
  summary: section("Put a summary in the JSON", "To merge later, or to use as a reference."),
  curves: section("Put the curves in the JSON"),
  rows: section("Put each row's error in the JSON"),
};
