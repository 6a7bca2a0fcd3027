"""Crawl4AI's side of answers.py: answers_crawl4ai.py URL PAGES, with a JSON list of queries on standard input.

It runs the best-first crawl over plain HTTP, and the BM25 filter on each page. Crawl4AI does not rank across pages, so
the passages that pass are then put in BM25 order here.
"""

import asyncio
import json
import re
import sys
import time

from bs4 import BeautifulSoup
from crawl4ai import AsyncWebCrawler, BM25ContentFilter, CacheMode, CrawlerRunConfig
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
from crawl4ai.deep_crawling import BestFirstCrawlingStrategy
from crawl4ai.deep_crawling.scorers import KeywordRelevanceScorer
from crawl4ai.utils import clean_tokens
from rank_bm25 import BM25Okapi
from snowballstemmer import stemmer


def stems(text: str) -> list[str]:
    return stemmer("english").stemWords(clean_tokens(re.findall(r"\w+", text.lower())))


async def search(crawler: AsyncWebCrawler, query: str, url: str, pages: int) -> dict:
    started = time.monotonic()
    scorer = KeywordRelevanceScorer(keywords=stems(query))
    order = BestFirstCrawlingStrategy(max_depth=5, url_scorer=scorer, max_pages=pages)
    config = CrawlerRunConfig(deep_crawl_strategy=order, cache_mode=CacheMode.BYPASS, verbose=False)
    results = [result for result in await crawler.arun(url, config=config) if result.success][:pages]
    chunks = (chunk for result in results for chunk in BM25ContentFilter(query).filter_content(result.html))
    texts = list(dict.fromkeys(BeautifulSoup(chunk, "lxml").get_text() for chunk in chunks))
    scores = BM25Okapi([stems(text) or [""] for text in texts]).get_scores(stems(query)) if texts else []
    ranked = [text for _, text in sorted(zip(scores, texts, strict=True), reverse=True)]
    return {"text": " ".join(ranked), "pages": len(results), "seconds": time.monotonic() - started}


async def main(url: str, pages: int) -> None:
    async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy()) as crawler:
        outcomes = [await search(crawler, query, url, pages) for query in json.load(sys.stdin)]
    print("\n" + json.dumps(outcomes))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
