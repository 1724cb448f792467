# A team on Kubernetes, with KubeRay's operator and your own Redis and Neo4j. docs/guides/team.md has the steps.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: volks
  annotations:
    # The nodes start by the commands below, and not by one that the operator writes.
    ray.io/overwrite-container-cmd: "true"
spec:
  headGroupSpec:
    rayStartParams: {}
    template:
      metadata:
        labels: {app.kubernetes.io/name: volks}
      spec:
        # The workers run a repository's tests, which have no business with the cluster's API.
        automountServiceAccountToken: false
        # Service links are variables named VOLKS_..., which Volks would read as settings.
        enableServiceLinks: false
        terminationGracePeriodSeconds: 300
        securityContext: &pod-security
          runAsNonRoot: true
          fsGroup: 1000
          seccompProfile: {type: RuntimeDefault}
        containers:
          - name: head
            image: &image volks:0.1.0
            command: [tini, --, volks-node, head, --repo, /repositories/app]
            envFrom:
              - secretRef: {name: volks}
            env:
              - {name: VOLKS_METRICS_HOST, value: 0.0.0.0}
              - {name: VOLKS_METRICS_PORT, value: "9464"}
            ports:
              - {name: gcs-server, containerPort: 6379}
              - {name: volks-metrics, containerPort: 9464}
            # The operator's own probes ask Ray's dashboard, which is not installed.
            readinessProbe: &node-answers
              tcpSocket: {port: 6380}
            livenessProbe: &node-lives
              tcpSocket: {port: 6380}
              initialDelaySeconds: 120
              failureThreshold: 6
            resources: &resources
              requests: {cpu: "1", memory: 2Gi}
              limits: {cpu: "2", memory: 4Gi}
            securityContext: &container-security
              allowPrivilegeEscalation: false
              capabilities: {drop: [ALL]}
            volumeMounts:
              - {name: data, subPath: repositories, mountPath: /repositories}
              - {name: data, subPath: home, mountPath: /var/lib/volks}
        volumes:
          - name: data
            persistentVolumeClaim: {claimName: volks}
  workerGroupSpecs:
    - groupName: workers
      replicas: 2
      minReplicas: 0
      maxReplicas: 64
      rayStartParams: {}
      template:
        metadata:
          labels: {app.kubernetes.io/name: volks}
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext: *pod-security
          containers:
            - name: worker
              image: *image
              command: [tini, --, volks-node, worker, "volks-head-svc:6379"]
              env:
                - name: RAY_AUTH_TOKEN
                  valueFrom:
                    secretKeyRef: {name: volks, key: RAY_AUTH_TOKEN}
              readinessProbe: *node-answers
              livenessProbe: *node-lives
              resources: *resources
              securityContext: *container-security
---
apiVersion: v1
kind: Service
metadata:
  name: volks-metrics
  labels: {app.kubernetes.io/name: volks}
spec:
  selector: {ray.io/cluster: volks, ray.io/node-type: head}
  ports:
    - {name: metrics, port: 9464, targetPort: volks-metrics}
