# One job of peers.py. Usage: Rscript peers.R JOB FITTED.csv FRESH.csv
# It prints the seconds that the job took, and then the figures that show its accuracy.

given <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(given[2])
fresh <- read.csv(given[3])
inputs <- names(rows)[startsWith(names(rows), "x")]
labelled <- transform(rows, event = factor(event, 0:1, c("without", "with")))

needs <- list(
  bootstrap = "rms", cox = c("survival", "rms"), lasso = "glmnet", loo = "caret",
  forest = c("caret", "ranger"), external = c("rms", "pROC")
)
for (name in needs[[given[1]]]) suppressMessages(library(name, character.only = TRUE))

brier <- function(risks, events) mean((risks - events)^2)
corrected <- function(checked) {
  figures <- checked[, "index.corrected"]
  c((figures[["Dxy"]] + 1) / 2, figures[["Slope"]])
}

set.seed(1)
started <- proc.time()
found <- switch(given[1],
  bootstrap = validate(lrm(reformulate(inputs, "event"), rows, x = TRUE, y = TRUE), B = 500),
  cox = validate(cph(reformulate(inputs, "Surv(years, event)"), rows, x = TRUE, y = TRUE), B = 200),
  lasso = cv.glmnet(as.matrix(rows[inputs]), rows$event, family = "binomial", nfolds = 10),
  loo = train(
    reformulate(inputs, "event"), labelled, method = "glm",
    trControl = trainControl("LOOCV", classProbs = TRUE)
  ),
  external = list(
    calibration = val.prob(rows$risk, rows$event, pl = FALSE),
    auc = ci.auc(roc(rows$event, rows$risk, direction = "<", quiet = TRUE))
  ),
  forest = train(
    reformulate(inputs, "event"), labelled, method = "ranger", num.trees = 500, metric = "ROC",
    tuneGrid = expand.grid(mtry = c(5, 10, 15), min.node.size = c(2, 5, 8), splitrule = "gini"),
    trControl = trainControl("cv", 3, classProbs = TRUE, summaryFunction = twoClassSummary)
  )
)
taken <- proc.time() - started
seconds <- sum(taken[if (given[1] == "external") c("user.self", "sys.self") else "elapsed"])

cat(seconds, switch(given[1],
  bootstrap = ,
  cox = corrected(found),
  lasso = brier(
    predict(found, as.matrix(fresh[inputs]), s = "lambda.min", type = "response"), fresh$event
  ),
  loo = brier(found$pred$with, found$pred$obs == "with"),
  external = c(found$auc[c(2, 1, 3)], found$calibration[c("Slope", "Brier", "Eavg")]),
  forest = brier(predict(found, fresh, type = "prob")$with, fresh$event)
))
