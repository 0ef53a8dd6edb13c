#include "fewsight/cli/program.h"

int main(int argc, char** argv) { return fewsight::Main(argc, argv); }
