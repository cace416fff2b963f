// Shows the entries that have every word of the query. A hyphen counts as a space, so that
// "unknown key share" finds a claim's id.
const plain = (text) => text.toLowerCase().replace(/[-_/\s]+/g, " ");
const query = document.getElementById("query");
const entries = [...document.getElementById("entries").children].map((item) => ({
  item,
  text: plain(`${item.textContent} ${item.dataset.text}`),
}));

function filter() {
  const words = plain(query.value).split(" ");
  for (const { item, text } of entries) item.hidden = !words.every((word) => text.includes(word));
  const shown = entries.filter(({ item }) => !item.hidden).length;
  document.getElementById("count").textContent = `${shown} of ${entries.length} entries match.`;
}

query.value = new URLSearchParams(location.search).get("q") ?? "";
query.addEventListener("input", filter);
filter();
