// The examples. `files` are by part, and what `values` leaves out is guessed.

const CUSTOMERS = ["plan", "region", "tenure_months", "support_calls"];

export const EXAMPLES = {
  "Churn model": {
    job: "classification",
    files: { table: "churn.csv" },
    values: {
      by: ["plan", "region"],
      time: "time",
      window: "1w",
      require: "roc_auc.low >= 0.7\neach.accuracy >= 0.7",
      weak_spots: true,
      features: CUSTOMERS,
    },
  },
  "Iris classes": { job: "classification", files: { table: "iris.csv" } },
  "Diabetes regression": {
    job: "regression",
    files: { table: "diabetes.csv" },
    values: { baseline_predicted: "old_predicted" },
  },
  "Demand quantiles": { job: "regression", files: { table: "demand.csv" } },
  "Search ranking": {
    job: "ranking",
    files: { table: "searches.csv" },
    values: { baseline_score: "old_score" },
  },
  "Ticket tags": { job: "multilabel", files: { table: "tickets.csv" } },
  "Five candidates": { job: "compare", files: { table: "candidates.csv" } },
  "Churn drift": {
    job: "drift",
    files: { table: "churn_later.csv", reference: "churn.csv" },
    values: { features: [...CUSTOMERS, "score"] },
  },
  "Weather tree": { job: "tree", files: { table: "weather.csv" }, values: { target: "play" } },
};
