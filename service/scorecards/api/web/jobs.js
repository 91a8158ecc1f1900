// The layout: each job's first fields, and the questions that reveal the rest.

const MODELS = { hint: "One column for each model.", fewest: 2, all: true };
const PREFIXES = {
  hint: "One model on each line: its name and the prefix of its columns, as in forest=p_.",
  choices: null,
  fewest: 2,
  shape: { pattern: /=/, is: "a name, = and a prefix" },
};
const SETS = "A column of labels, or a pattern such as has_* for a column of 0 and 1 for each.";
const WATCHED = {
  features: { label: "Columns to watch", hint: "If none is ticked, all but those like an ID." },
  categorical: { hint: "Numbers that are codes, such as a shop's, to count value by value." },
};
const SPLIT_ON = {
  features: { label: "Columns to split on", hint: "If none is ticked, all but those like an ID." },
  categorical: { hint: "Numbers that are codes, such as a shop's, to split value by value." },
};

/** `first` is always shown. `options` says where this job differs from options.js. */
export const JOBS = {
  classification: {
    title: "Score a classifier",
    first: ["actual", "predicted", "score", "probabilities", "positive_label"],
    options: {
      predicted: { hint: "The predicted label." },
      score: {
        hint: "Higher means more likely positive. For a column per class, choose None.",
      },
    },
  },
  regression: {
    title: "Score a regression",
    first: ["actual", "predicted"],
  },
  multilabel: {
    title: "Score sets of labels",
    first: ["actual", "predicted", "probabilities"],
    options: {
      actual: {
        hint: SETS,
        choices: (form) => [...form.truths, ...(form.has("actual_table") ? [] : form.patterns)],
      },
      predicted: { choices: (form) => [...form.names, ...form.patterns] },
      baseline_predicted: { choices: (form) => [...form.names, ...form.patterns] },
      probabilities: { hint: "A column for each label, or one of lists." },
      threshold: { hint: "A label is predicted from this probability up. 0.5 by default." },
    },
  },
  ranking: {
    title: "Score a ranking",
    first: ["query", "actual", "score", "k"],
    options: {
      actual: { label: "Relevance", hint: "0 or more. Above 0 is relevant." },
      score: { hint: "The highest is ranked first. An item with none was not retrieved." },
    },
  },
  mean: { title: "Average a value", first: ["value", "better"] },
  compare: {
    title: "Compare many models",
    first: [
      ...["output", "actual", "score", "predicted", "probabilities", "quantiles", "value"],
      ...["better", "positive_label", "rank_by"],
    ],
    options: {
      score: { label: "Scores", ...MODELS, choices: (form) => form.numbers },
      predicted: { label: "Predictions", ...MODELS },
      value: { label: "Values", ...MODELS },
      probabilities: PREFIXES,
      quantiles: PREFIXES,
    },
  },
  drift: { title: "Look for drift", first: ["reference"], options: WATCHED },
  profile: { title: "Save a profile for drift", first: [], options: WATCHED },
  splits: { title: "Rank the features", first: ["target", "positive_label"], options: SPLIT_ON },
  tree: { title: "Grow a decision tree", first: ["target"], options: SPLIT_ON },
  predict: { title: "Apply a saved tree", first: ["tree", "keep"] },
  merge: { title: "Merge saved summaries", first: ["summaries"] },
};

/** An option goes under the first question that lists it, or else under the last. */
export const QUESTIONS = [
  {
    ask: "Leave out some columns?",
    jobs: ["drift", "profile", "splits", "tree"],
    options: ["exclude", "features", "categorical"],
  },
  { ask: "Does it predict quantiles?", options: ["quantiles"] },
  {
    ask: "Compare with another model?",
    options: [
      ...["baseline_predicted", "baseline_score", "baseline_probabilities"],
      ...["baseline_quantiles", "baseline_value", "baseline_threshold"],
    ],
  },
  { ask: "Must it pass checks?", options: ["require", "min_segment_rows"] },
  {
    ask: "Set or choose a threshold?",
    options: ["threshold", "optimize", "subject_to", "cost_fp", "cost_fn"],
  },
  {
    ask: "Where is it weak?",
    options: ["by", "crossed", "gaps", "weak_spots", "weak_spot_metric", "features", "categorical"],
  },
  { ask: "Follow it over time?", options: ["time", "window", "timezone"] },
  { ask: "Compare with earlier data?", options: ["reference"] },
  { ask: "Cut the features into bins?", options: ["bins", "monotonic", "min_bin_share"] },
  {
    ask: "Limit the tree's size?",
    options: ["max_depth", "min_samples_leaf", "min_samples_split", "min_gain", "ccp_alpha"],
  },
  { ask: "Test it on unseen rows?", options: ["folds"] },
  { ask: "Split in another way?", options: ["task", "criterion", "branching"] },
  { ask: "Do rows belong together?", options: ["cluster", "serial"] },
  { ask: "Is the truth in another file?", options: ["actual_table", "id"] },
  { ask: "Are rows weighted?", options: ["weight", "count"] },
  { ask: "Are values missing?", options: ["missing", "unjudged", "missing_values"] },
  {
    ask: "Anything else?",
    options: [
      ...["title", "tags", "score_is", "positive_label", "labels", "separator", "min_psi"],
      ...["beta", "top_k", "tweedie_power", "metrics", "confidence", "resamples", "seed"],
      ...["summary", "curves", "rows"],
    ],
  },
];
