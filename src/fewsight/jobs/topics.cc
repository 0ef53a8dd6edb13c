#include "fewsight/jobs/topics.h"

#include <fmt/format.h>

#include <cmath>

#include "fewsight/dataset/topic_names.h"
#include "fewsight/formats/csv.h"
#include "fewsight/formats/name_list.h"
#include "fewsight/jobs/topics_report.h"
#include "fewsight/learn/topics/top_spin.h"
#include "fewsight/model/kinds.h"

namespace fewsight {
namespace {

// By the values, so that every format gives the same result.
bool LooksLikeCounts(const Collection& collection) {
  const std::span<const float> values = collection.matrix.values();
  if (std::ranges::any_of(values, [](float value) { return value < 0; })) return false;
  const double filled =
      static_cast<double>(std::ranges::count_if(values, [](float value) { return value > 0; })) /
      static_cast<double>(collection.size() * collection.width());
  return filled <= 0.1 || (filled <= 0.5 && std::ranges::all_of(values, [](float value) {
                             return value == std::floor(value);
                           }));
}

void CheckOptions(const TopicsOptions& options, const Collection& collection) {
  if (!options.vocabulary.empty() && collection.has_images())
    throw InputError("--vocabulary names the columns of a matrix, and {} holds images. Leave it out.",
                     collection.path.string());
  const std::vector<std::string>& names = options.features.names;
  if (options.method == Method::kPaper && !names.empty() &&
      (names.size() > 1 || Lower(Trim(names[0])) != "words"))
    throw InputError("--method paper has its own visual words. Leave out --features.");
}

std::vector<std::string> ReadVocabulary(const TableSource& source, Collection& collection) {
  std::vector<std::string> words = ReadNameList(
      source, {"word", "words", "term", "terms", "token", "vocabulary", "feature"}, collection.width());
  if (collection.omits_zero_columns && std::ssize(words) > collection.width())
    words.resize(collection.width());
  if (std::ssize(words) != collection.width()) {
    throw InputError(
        "{}: has {} words, and {} has {} columns. Give one word a line, in the order of the columns.{}",
        source.name(), words.size(), collection.path.string(), collection.width(),
        std::ssize(words) == collection.size()
            ? " The matrix must have a row for each document, so transpose it."
            : "");
  }
  return words;
}

TopicData TakeData(Items& items) { return {items.features(), std::move(items.words.counts)}; }

// The words of a topic that a row has, strongest first.
std::vector<Spot> FindSpots(const Items& items, const TopicScorer& scorer, Index row, Index topic) {
  const Vocabularies& vocabularies = items.words.vocabularies;
  const LocalFeatures local =
      FindWords(items.AsExtractor(), items.words, items.rows.item_of_row[row], items.where(row));
  std::vector<float> loadings;
  std::vector<Spot> all;
  for (std::size_t kind = 0; kind < vocabularies.size(); ++kind) {
    if (vocabularies[kind].kind == &kColourWords) continue;
    const SparseMatrix& components =
        scorer.parts[scorer.parts.size() - vocabularies.size() + kind].components.sparse;
    const std::span words = components.ColumnsOf(topic);
    for (std::size_t i = 0; i < local.words[kind].size(); ++i) {
      const auto found = std::ranges::lower_bound(words, local.words[kind][i]);
      if (found == words.end() || *found != local.words[kind][i]) continue;
      loadings.push_back(std::abs(components.ValuesOf(topic)[found - words.begin()]));
      all.push_back(local.kinds[kind].spots[i]);
    }
  }
  std::vector<Spot> spots;
  for (const Index i :
       Largest(loadings, vocabularies.size() == 1 && vocabularies[0].kind == &kPatchWords ? 20 : 40))
    spots.push_back(all[i]);
  return spots;
}

std::string Report(const Items& items, const std::string& method, TopicFindings findings,
                   Progress& progress) {
  if (!items.words.vocabularies.empty() && items.pictured)
    findings.spots = [&](Index row, Index topic) { return FindSpots(items, findings.scorer, row, topic); };
  return RenderTopicReport(items.AsSubject(method), findings, progress);
}

std::string FormatCopies(const Items& items, std::span<const std::vector<Index>> sets) {
  std::string csv = "id,group\n";
  for (std::size_t set = 0; set < sets.size(); ++set) {
    for (const Index row : sets[set]) AppendCsvRow(csv, {items.Name(row), std::to_string(set + 1)});
  }
  return csv;
}

std::string FormatWords(const Model& model, std::span<const std::string> words) {
  const SparseMatrix& components = model.As<TopicScorer>().parts[0].components.sparse;
  std::string csv = "topic,word,weight\n";
  for (Index topic = 0; topic < components.rows(); ++topic) {
    for (const Index e : Largest(components.ValuesOf(topic), components.cols)) {
      const Index word = components.ColumnsOf(topic)[e];
      AppendCsvRow(csv, {model.classes[topic], words.empty() ? std::to_string(word) : words[word],
                         fmt::format("{:.4f}", components.ValuesOf(topic)[e])});
    }
  }
  return csv;
}

void NoteOutcome(const Topics& topics, const TopicsOptions& options, Progress& progress) {
  const Index n = std::ssize(topics.answers.topics);
  const Index count = topics.model.topics();
  if (count == 0 && n < 3) {
    progress.Note(fmt::format("No topics: a topic needs three items, and there are {}.", n));
  } else if (count == 0) {
    progress.Note(
        "No topics: nothing recurs clearly among these items. --topics N divides them all the same.");
  } else if (options.topics > count) {
    progress.Note(
        fmt::format("Only {} of the {} topics asked for can be told apart.", count, *options.topics));
  } else if (topics.one_subject && !options.topics) {
    const bool copies = topics.near_copies.size() == 1 && std::ssize(topics.near_copies[0]) == n;
    progress.Note(copies ? "All items are copies of one, so they are one topic."
                         : "The items show one subject. --topics N divides it.");
  }
}

}  // namespace

void RequireCounts(Collection& collection, const char* who_needs) {
  collection.MakeSparse();
  const SparseMatrix& counts = collection.matrix.sparse;
  for (Index row = 0; row < counts.rows(); ++row) {
    counts.ForEachIn(row, [&](Index column, float value) {
      if (value >= 0) return;
      throw InputError(
          "{}, row {}, column {} (from 0): the value is {}, and {} needs counts. Give a matrix of counts.",
          collection.path.string(), row, column, value, who_needs);
    });
  }
}

void VisitOptions(TopicsOptions& options, OptionVisitor& visitor) {
  VisitOptions(options.input, visitor);
  visitor.Number("topics", "N", options.topics, kCount, "This many; by default as many as there are");
  VisitOptions(options.features, visitor);
  visitor.Choice("method", options.method, kMethodNames, "Our best, or TOP-SPIN as published");
  visitor.Number("sparse", "K", options.sparse, kCount, "Words a topic");
  visitor.Files("vocabulary", "FILE", options.vocabulary,
                "For a matrix of counts: its columns' words, one a line");
  VisitMinConfidence(options.min_confidence, visitor);
  VisitSeed(options.seed, visitor);
}

Run DiscoverTopics(const TopicsOptions& options, Progress& progress) {
  Validate(options);
  const bool paper = options.method == Method::kPaper;
  Collection collection = options.input.Open(progress);
  CheckOptions(options, collection);
  std::vector<std::string> words =
      options.vocabulary.empty() ? collection.columns : ReadVocabulary(options.vocabulary, collection);
  const bool counts =
      !collection.has_images() && (paper || !options.vocabulary.empty() || LooksLikeCounts(collection));
  if (counts) RequireCounts(collection, paper ? "--method paper" : "--vocabulary");
  Items items = LoadItems(std::move(collection), options.input,
                          {.features = options.features,
                           .keep_sparse = counts,
                           .topic_words = options.method,
                           .seed = options.seed},
                          progress);
  const Index rows = items.features().rows();
  if (!paper && options.topics > rows)
    throw InputError("--topics {} is more than the {} items that there are. Give a smaller number.",
                     *options.topics, rows);

  TopicOptions learning{.topics = options.topics,
                        .words = options.sparse,
                        .cosines = items.pipeline ? items.pipeline->info().cosines : std::nullopt,
                        .one_scene = items.words.one_scene,
                        .seed = options.seed};
  for (const Vocabulary& vocabulary : items.words.vocabularies)
    learning.traits.push_back(vocabulary.kind->traits);
  Topics topics = paper ? TopSpin(std::move(items.words.counts[0]), learning, progress)
                        : FindTopics(TakeData(items), learning, progress);
  NoteOutcome(topics, options, progress);

  Run run = StartRun("topics", ModelKind::kTopics, options, items);
  std::vector<std::string> names(topics.model.topics());
  for (Index topic = 0; topic < std::ssize(names); ++topic)
    names[topic] = TopicName(topic, std::ssize(names));
  const TopicFindings findings{names, topics.model, topics.answers, topics.rows, topics.near_copies, words};
  run.report = Report(items, fmt::format("topics, {} method", NameOf(options.method)), findings, progress);
  run.results = ListAnswers(items, names, ToFindings(topics.model, topics.answers, options.min_confidence));
  run.model = {.method = options.method,
               .classes = names,
               .items = rows,
               .input = items.AsInput(options.input),
               .predictor = std::move(topics.model)};
  if (!topics.near_copies.empty()) run.tables["duplicates.csv"] = FormatCopies(items, topics.near_copies);
  if (counts) run.tables["words.csv"] = FormatWords(*run.model, words);
  return run;
}

void PlaceInTopics(const Model& model, Items& items, float min_confidence, Run& run, Progress& progress) {
  const auto& scorer = model.As<TopicScorer>();
  const std::vector<Channel> rows = scorer.Prepare(TakeData(items));
  const TopicAnswers answers = scorer.Place(rows, progress);
  run.results = ListAnswers(items, model.classes, ToFindings(scorer, answers, min_confidence));
  run.report =
      Report(items, "apply", {model.classes, scorer, answers, rows, {}, model.input.columns}, progress);
}

}  // namespace fewsight
