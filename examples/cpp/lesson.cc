// Labels a folder from a few labels: lesson PHOTOS LABELS OUT
#include <iostream>

#include "fewsight/base/error.h"
#include "fewsight/jobs/classify.h"

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  try {
    fewsight::Progress progress({.noted = [](std::string_view note) { std::cerr << note << '\n'; }});
    const fewsight::Run run = fewsight::Classify({.input = {.path = argv[1]}, .labels = {argv[2]}}, progress);
    for (const fewsight::Answer& answer : run.results) std::cout << answer.id << ' ' << answer.label << '\n';
    fewsight::SaveRun(run, argv[3], progress);
  } catch (const fewsight::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
