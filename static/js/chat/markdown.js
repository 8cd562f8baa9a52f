// The only place where text becomes HTML. Images are off because fetching one would tell its host
// whatever the model had been talked into putting in the address.

import MarkdownIt from "../../vendor/markdown-it/markdown-it.esm.min.mjs";

const markdown = new MarkdownIt({ html: false, breaks: true, linkify: true }).disable("image");

markdown.validateLink = (url) => /^(https?:\/\/|mailto:|tel:)/i.test(url);

markdown.renderer.rules.link_open = (tokens, index, options, _env, renderer) => {
  const link = tokens[index];
  link.attrSet("target", "_blank");
  link.attrSet("rel", "noopener noreferrer nofollow");
  link.attrSet("title", link.attrGet("href"));
  return renderer.renderToken(tokens, index, options);
};

// A column's alignment comes as a `style` attribute, which the CSP forbids.
markdown.renderer.rules.th_open = markdown.renderer.rules.td_open = (tokens, index) => {
  const cell = tokens[index];
  const align = cell.attrGet("style")?.match(/center|right/);
  return align ? `<${cell.tag} data-align="${align[0]}">` : `<${cell.tag}>`;
};

export function showMarkdown(element, text) {
  element.innerHTML = markdown.render(text);
}
