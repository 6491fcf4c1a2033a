"""Fails unless each of the shop's pages answers."""

import json
import os
from urllib.request import urlopen

import boto3


def handler(event, context):
    pages = boto3.client("s3").get_object(
        Bucket=os.environ["PAGES_BUCKET"], Key=os.environ["PAGES_KEY"], VersionId=os.environ["PAGES_VERSION"]
    )
    for page in json.load(pages["Body"]):
        urlopen(f"https://{os.environ['DOMAIN']}{page}", timeout=10).close()
