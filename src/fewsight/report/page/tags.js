// The sections of tag.

function tagList() {
  const rows = data.tagged.map((tag) => el("div", { class: "class" },
    el("div", {}, el("h3", {}, tag.name), el("p", { class: "hint" }, `${count(tag.count)} in all`, el("br", {}), `${count(tag.sure)} sure`)),
    el("div", { class: "strip" }, tiles(tag.members, (item) => percent(item.confidence)))));
  const left = data.more_tags ? ` ${count(data.more_tags)} rarer ones are only in results.csv.` : "";
  return section(data.faces ? "People" : "Tags",
    `From the surest to the least sure. Correct or empty wrong labels in results.csv, then give that file to tag as labels.${left}`, rows);
}

const unusedTags = () => section(data.faces ? "Names that found no face" : "Tags that found no region",
  data.faces ? "The person is absent, turned away, too small, or could not be told from the others." : "The first of them.",
  tiles(data.unused, (item) => item.tags.join(", "), "large"));

const strangers = () => section("Frequent strangers", "Faces without a name that look like one person. Label one in results.csv, and those like it follow.",
  pictureSets(data.strangers, "faces"));

jobs.push(() => data.tagged && [tagList(), data.strangers && strangers(), data.unused && unusedTags()]);
