import datetime, http.client, json, os, ssl, sys, urllib.request


def report(percent, seconds_left, **metrics):
    status = {
        "progressPercentage": percent,
        "estimatedRemainingSeconds": seconds_left,
        "metrics": [{"name": name, "value": str(value)} for name, value in metrics.items()],
        "lastUpdatedTime": datetime.datetime.now(datetime.timezone.utc).isoformat(),
    }
    with open(os.environ["KUBEFLOW_TRAINER_SERVER_TOKEN"]) as token:  # Read it each time: it rotates.
        headers = {"Authorization": "Bearer " + token.read(), "Content-Type": "application/json"}
    body = json.dumps({"trainerStatus": status}).encode()
    trust = ssl.create_default_context(cafile=os.environ["KUBEFLOW_TRAINER_SERVER_CA_CERT"])
    request = urllib.request.Request(os.environ["KUBEFLOW_TRAINER_SERVER_URL"], body, headers)
    try:
        urllib.request.urlopen(request, context=trust, timeout=10).close()
    except (OSError, http.client.HTTPException) as error:  # A lost report must never end the training.
        print("progress not reported:", error, file=sys.stderr)


if __name__ == "__main__":
    report(42, 3600, loss=0.25)
