// What the page knows of the jobs. Their options, with their help, come from the OpenAPI document.

const SCORING = ["by", "require", "include"];

/** By name: a title, and the options shown before "More options". */
export const JOBS = {
  classification: {
    title: "Score a classifier",
    main: ["actual", "score", "predicted", "probabilities", "positive_label", ...SCORING],
  },
  regression: { title: "Score a regression", main: ["actual", "predicted", ...SCORING] },
  mean: {
    title: "Average a value",
    main: ["value", "baseline_value", "better", "cluster", "by", "require"],
  },
  compare: {
    title: "Compare many models",
    main: ["actual", "score", "predicted", "value", "rank_by", "by"],
  },
  splits: { title: "Rank the features", main: ["target", "exclude", "criterion", "bins"] },
  tree: {
    title: "Grow a decision tree",
    main: ["target", "exclude", "max_depth", "ccp_alpha", "folds"],
  },
  drift: { title: "Look for drift", main: ["reference", "features"] },
  predict: { title: "Apply a saved tree", main: ["tree", "keep"] },
  profile: { title: "Save a profile for drift", main: ["features"] },
  merge: { title: "Merge saved summaries", main: ["summaries", "require"] },
};

/** The options that come first under "More options". */
export const NEXT = [
  ...["threshold", "baseline_score", "baseline_predicted", "baseline_probabilities"],
  ...["monotonic", "min_bin_share", "time", "window", "serial", "cluster"],
  ...["missing", "weight", "count"],
];

/** The options that name one column, each with the names that such a column usually has. */
const TRUTH = ["actual", "target", "label", "y_true", "y", "class", "outcome"];
export const ONE_COLUMN = {
  actual: TRUTH,
  target: TRUTH,
  score: ["score", "y_score", "probability", "proba"],
  predicted: ["predicted", "prediction", "y_pred"],
  value: ["value"],
  baseline_value: [],
  baseline_score: [],
  baseline_predicted: [],
  weight: [],
  count: [],
  time: [],
  cluster: [],
};
export const MODELS = ["score", "predicted", "probabilities", "value"];
export const MANY_COLUMNS = ["by", "features", "exclude", "categorical", "keep"];

/** Help for the options whose description in the API speaks of forms that a page cannot send. */
export const HINTS = {
  actual: "The truth.",
  target: "What is to be explained: classes or numbers.",
  by: "Columns whose segments are each scored on their own.",
  include: "",
  probabilities: "The prefix of the classes' columns, such as p_.",
  baseline_probabilities: "The prefix of another model's probabilities, to compare with.",
  predicted: "The predicted value or label.",
  score: "Higher means more likely positive.",
  require: "Checks, one on each line, such as roc_auc.low >= 0.8 or each.mae <= 5.",
  tags: "What was scored, one on each line, such as model=churn.",
  reference: "The table to compare with, or a saved profile.",
  tree: "The JSON that growing a tree gave.",
  summaries: "The JSON of scorecards that were run with their summary included.",
};

export const EXAMPLES = {
  "Churn model": {
    file: "churn.csv",
    job: "classification",
    options: {
      actual: "churned",
      score: "score",
      by: ["plan", "region"],
      time: "time",
      window: "1w",
      require: ["roc_auc.low >= 0.7", "each.accuracy >= 0.7"],
      include: ["weak_spots"],
      features: ["plan", "region", "tenure_months", "support_calls"],
    },
  },
  "Iris classes": {
    file: "iris.csv",
    job: "classification",
    options: { actual: "species", probabilities: "p_" },
  },
  "Diabetes regression": {
    file: "diabetes.csv",
    job: "regression",
    options: { actual: "progression", predicted: "predicted", baseline_predicted: "old_predicted" },
  },
  "Weather tree": { file: "weather.csv", job: "tree", options: { target: "play" } },
  "Churn drift": {
    file: "churn_later.csv",
    reference: "churn.csv",
    job: "drift",
    options: { features: ["plan", "region", "tenure_months", "support_calls", "score"] },
  },
};
