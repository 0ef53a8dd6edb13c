#include "fewsight/nn/catalogue.h"

#include <algorithm>

#include "fewsight/base/text.h"

namespace fewsight {
namespace {

constexpr std::string_view kResnetRevision = "34c2154c194f829b11125337b98c8f5f9965ff19";

constexpr NetworkSpec kNetworks[] = {
    {.name = "dinov2-small",
     .architecture = "dinov2",
     .weights = {"facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "model.safetensors",
                 "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1", 88'249'960},
     .width = 384,
     .patch_size = 14,
     .cosines = CosineThresholds{.unrelated = 0.1F,
                                 .related = 0.3F,
                                 .one_subject = 0.33F,
                                 .same_thing = 0.55F,
                                 .near_copy = 0.92F}},
    {.name = "resnet-50",
     .architecture = "resnet",
     .weights = {"microsoft/resnet-50", kResnetRevision, "model.safetensors",
                 "9c6061af1f450bb0847e529fd742aa5066017be379c71bbf5546b198e5b13a1e", 102'482'854},
     .class_names = HubFile{"microsoft/resnet-50", kResnetRevision, "config.json",
                            "a1be0f56d516d0b55f9844ce0fbfe5fb359195cba6c6c102d41ae6c202c84d5e", 69'556},
     .width = 2048,
     .classes = 1000},
};

}  // namespace

std::span<const NetworkSpec> Catalogue() { return kNetworks; }

const NetworkSpec* FindNetwork(std::string_view name) {
  const auto* const found = std::ranges::find(kNetworks, Lower(name), &NetworkSpec::name);
  return found == std::end(kNetworks) ? nullptr : found;
}

}  // namespace fewsight
